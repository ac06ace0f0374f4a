#include "mpi/check/checker.h"

#include <algorithm>

#include "memchecker/reporting.h"

namespace limpid::mpi::check {
namespace {

struct Range {
  Address start;
  Address end;
  bool is_output;
};

bool InputMeetsOutput(std::vector<Range> ranges) {
  std::ranges::sort(ranges, {}, &Range::start);
  std::array<Address, 2> reach{};
  for (const Range& range : ranges) {
    if (range.start < reach[!range.is_output]) return true;
    reach[range.is_output] = std::max(reach[range.is_output], range.end);
  }
  return false;
}

}  // namespace

Checker::Checker(btl::Network& network, Job& job, const Parameters& parameters)
    : sites(network, job),
      collectives(network, job, sites),
      job_(job),
      synchronizes_(parameters.IsTrue(Parameter::kSynchronous)) {
  instance_ = this;
}

VectorClock::Time Checker::Tick() {
  clock_.Raise(job_.rank(), std::min(clock_[job_.rank()] + 1, VectorClock::kLatest));
  return clock_[job_.rank()];
}

const VectorClock& Checker::Release() {
  participants.ForEach([](Participant& participant) { participant.OnRelease(); });
  return clock_;
}

void Checker::AssumeSynchronized() {
  for (int rank = job_.size(); rank-- > 0;) clock_.Raise(rank, VectorClock::kLatest);
}

Label Checker::Stamp(int peer, const Signature& signature) {
  return {{signature, sites.Export(peer)}, Release()};
}

void Checker::NoteUndefined(const Site& source, std::string detail) {
  memchecker::Report({kNoteReceived,
                      "",
                      {{"received", memchecker::Here()}, {"sent", source, std::move(detail)}},
                      "",
                      Finding::Severity::kNote});
}

bool RequireDisjoint(std::span<const ConstBuffer> inputs, std::span<const ConstBuffer> outputs) {
  const auto ranges = [&](bool exactly) {
    std::vector<Range> all;
    for (const bool is_output : {false, true}) {
      const auto add = [&](Bytes range) {
        if (!range.empty())
          all.push_back(
              {AddressOf(range.data()), AddressOf(range.data()) + range.size(), is_output});
      };
      for (const ConstBuffer& buffer : is_output ? outputs : inputs) {
        if (exactly) {
          buffer.ForEachRange(0, buffer.size(), add);
        } else {
          add(buffer.Span());
        }
      }
    }
    return all;
  };
  if (inputs.empty() || outputs.empty() || !InputMeetsOutput(ranges(false)) ||
      !InputMeetsOutput(ranges(true)))
    return true;
  memchecker::Report({"buffer-alias",
                      Cat("the send and receive buffers of ", current_call.function, " overlap"),
                      {{"called", memchecker::Here()}},
                      "Use separate buffers, or MPI_IN_PLACE, or MPI_Sendrecv_replace."});
  return false;
}

}  // namespace limpid::mpi::check
