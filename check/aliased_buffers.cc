// A send buffer must not share bytes with a receive buffer of the same call.

#include <algorithm>

#include "diag/debug/reporter.h"
#include "mpi/datatype/buffer.h"
#include "mpi/events/calls.h"

namespace limpid::check {
namespace {

using Buffers = std::span<const mpi::ConstBuffer>;

struct Range {
  Address start;
  Address end;
  bool is_output;
};

// Unless `exactly`, gaps count too.
bool InputMeetsOutput(Buffers inputs, Buffers outputs, bool exactly) {
  std::vector<Range> ranges;
  for (const bool is_output : {false, true}) {
    const auto add = [&](Bytes range) {
      const Address start = AddressOf(range.data());
      if (!range.empty()) ranges.push_back({start, start + range.size(), is_output});
    };
    for (const mpi::ConstBuffer& buffer : is_output ? outputs : inputs) {
      if (exactly) {
        buffer.ForEachRange(0, buffer.size(), add);
      } else {
        add(buffer.Span());
      }
    }
  }
  std::ranges::sort(ranges, {}, &Range::start);
  std::array<Address, 2> reach{};
  for (const Range& range : ranges) {
    if (range.start < reach[!range.is_output]) return true;
    reach[range.is_output] = std::max(reach[range.is_output], range.end);
  }
  return false;
}

// From the lowest byte to the highest.
Range Around(Buffers buffers) {
  Range all{UINTPTR_MAX, 0, false};
  for (const mpi::ConstBuffer& buffer : buffers) {
    const Bytes span = buffer.Span();
    all.start = std::min(all.start, AddressOf(span.data()));
    all.end = std::max(all.end, AddressOf(span.data()) + span.size());
  }
  return all;
}

void OnBuffers(Buffers inputs, Buffers outputs, bool& overlap) {
  if (const Range in = Around(inputs), out = Around(outputs);
      in.end <= out.start || out.end <= in.start)
    return;
  if (!InputMeetsOutput(inputs, outputs, false) || !InputMeetsOutput(inputs, outputs, true)) return;
  overlap = true;
  Report({Kind::kBufferAlias,
          Cat("the send and receive buffers of ", current_call.function, " overlap"),
          {{"called", Here()}}});
}

[[gnu::constructor]] void Subscribe() { mpi::events::buffers_given.Subscribe(OnBuffers); }

}  // namespace
}  // namespace limpid::check
