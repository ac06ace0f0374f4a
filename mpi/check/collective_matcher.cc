#include "mpi/check/collective_matcher.h"

#include "btl/debug/recorder.h"
#include "memchecker/reporting.h"

namespace limpid::mpi::check {
namespace {

constexpr btl::Tag kCallTag = 17;

// The forms of one function go together.
std::string_view Stem(std::string_view call) {
  for (const std::string_view suffix : {"_c", "_with_info"}) {
    if (call.ends_with(suffix)) call.remove_suffix(suffix.size());
  }
  return call;
}

std::string AssertionNames(int assertions) {
  const bool precedes = (assertions & MPI_MODE_NOPRECEDE) == 0;
  const bool succeeds = (assertions & MPI_MODE_NOSUCCEED) == 0;
  return Cat(precedes ? "without" : "with", " MPI_MODE_NOPRECEDE, ", succeeds ? "without" : "with",
             " MPI_MODE_NOSUCCEED");
}

}  // namespace

CollectiveMatcher::CollectiveMatcher(btl::Network& network, Job& job, SiteBook& sites)
    : network_(network), job_(job), sites_(sites) {
  btl::Recorder::Name({{kCallTag, "check.collective"}});
  network.Listen(kCallTag, this);
}

void CollectiveMatcher::Note(uint64_t context, int next, const CollectiveFacts& facts,
                             bool errors_return) {
  Call call{context,    Signature::Of(facts.data), sites_.Export(next),
            facts.root, facts.assertions,          {}};
  std::string_view(facts.operation).copy(call.operation.data(), call.operation.size() - 1);
  network_.endpoint(next).Send(kCallTag, call);
  unmatched_[context].own.push_back({call, current_call, errors_return});
  Match(context);
}

void CollectiveMatcher::OnFragment(int source, btl::Tag /*tag*/, ConstBytes fragment) {
  auto call = btl::Reader(fragment).Read<Call>();
  call.operation.back() = '\0';
  Unmatched& unmatched = unmatched_[call.context];
  unmatched.peer = source;
  unmatched.theirs.push_back(call);
  Match(call.context);
}

void CollectiveMatcher::Match(uint64_t context) {
  Unmatched& unmatched = unmatched_[context];
  if (unmatched.own.empty() || unmatched.theirs.empty()) return;
  Compare(unmatched.own.front(), unmatched.peer, unmatched.theirs.front());
  unmatched.own.pop_front();
  unmatched.theirs.pop_front();
  if (unmatched.own.empty() && unmatched.theirs.empty()) unmatched_.erase(context);
}

void CollectiveMatcher::Compare(const Own& own, int peer, const Call& theirs) {
  const Site their_site = sites_.Lookup(peer, theirs.site);
  const auto report = [&](const char* kind, const char* summary, const auto& detail,
                          const char* advice) {
    std::vector<Finding::Step> steps{{"called", their_site, detail(theirs)},
                                     {"called", memchecker::SiteOf(own.site), detail(own.call)}};
    if (peer > job_.rank()) std::swap(steps[0], steps[1]);
    memchecker::Report({kind, summary, std::move(steps), advice});
  };
  const auto differ = [&](const char* summary, const auto& detail) {
    report("collective-mismatch", summary, detail,
           "All ranks of a communicator must make the same collective calls, in the same order.");
  };
  const Call& mine = own.call;
  if (Stem(their_site.call) != Stem(own.site.function)) {
    differ("ranks make different collective calls", [](const Call&) { return std::string(); });
    job_.Abort(1);
  }
  if (mine.root != theirs.root) {
    differ("ranks give a collective call different roots",
           [](const Call& call) { return Cat("root ", call.root); });
    job_.Abort(1);
  }
  if (mine.signature.size != theirs.signature.size) {
    if (own.errors_return) return;  // The program will be told.
    differ("ranks give a collective call different sizes",
           [](const Call& call) { return call.signature.Describe(); });
    job_.Abort(1);
  }
  if (mine.operation != theirs.operation) {
    differ("ranks give a reduction different operations",
           [](const Call& call) { return std::string(call.operation.data()); });
  }
  if (mine.assertions != theirs.assertions) {
    report(
        "false-assertion", "ranks give a fence different assertions",
        [](const Call& call) { return AssertionNames(call.assertions); },
        "If one rank gives MPI_MODE_NOPRECEDE or MPI_MODE_NOSUCCEED, all must.");
  }
  if (const auto severity = Mismatch(theirs.signature, mine.signature)) {
    ReportMismatch(theirs.signature, mine.signature, *severity,
                   {{"called", their_site}, {"called", memchecker::SiteOf(own.site)}});
  }
}

}  // namespace limpid::mpi::check
