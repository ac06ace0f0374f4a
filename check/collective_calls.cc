// All ranks of a communicator must make the same collective calls. Each call is compared with that
// of the rank before this one. Nobody waits for the comparison, so a collective synchronizes no
// more than it does unchecked.

#include <cstring>
#include <deque>
#include <map>

#include "base/recent_keys.h"
#include "btl/debug/recorder.h"
#include "check/matching_types.h"
#include "check/peer_stacks.h"
#include "check/per_runtime.h"
#include "mpi/comm/communicator.h"

namespace limpid::check {
namespace {

using namespace mpi;

struct Call {
  uint64_t context;
  Signature signature;
  StackId stack;
  int32_t root;
  int32_t assertions;
  std::array<char, 20> operation;
};

// The forms of one function go together.
std::string_view Stem(const Site& site) {
  std::string_view call = CallOf(site.stack);
  for (const std::string_view suffix : {"_c", "_with_info"}) {
    if (call.ends_with(suffix)) call.remove_suffix(suffix.size());
  }
  return call;
}

std::string AssertionNames(const Call& call) {
  const bool precedes = (call.assertions & MPI_MODE_NOPRECEDE) == 0;
  const bool succeeds = (call.assertions & MPI_MODE_NOSUCCEED) == 0;
  return Cat(precedes ? "without" : "with", " MPI_MODE_NOPRECEDE, ", succeeds ? "without" : "with",
             " MPI_MODE_NOSUCCEED");
}

// Unless `errors_return`, a size that differs ends the job.
[[gnu::noinline]] void Compare(const Call& mine, bool errors_return, int peer, const Call& theirs) {
  const Site own_site = SiteOf(mine.stack);
  const Site their_site = SiteOfPeer(peer, theirs.stack);
  const auto report = [&](const char* summary, std::string (*detail)(const Call&),
                          Kind kind = Kind::kCollectiveMismatch) {
    std::vector<Finding::Step> steps{{"called", their_site, detail(theirs)},
                                     {"called", own_site, detail(mine)}};
    if (peer > own_site.rank) std::swap(steps[0], steps[1]);
    Report({kind, summary, std::move(steps)});
  };
  if (Stem(their_site) != Stem(own_site)) {
    report("ranks make different collective calls", [](const Call&) { return std::string(); });
    AbortJob(1);
  }
  if (mine.root != theirs.root) {
    report("ranks give a collective call different roots",
           [](const Call& call) { return Cat("root ", call.root); });
    AbortJob(1);
  }
  if (mine.signature.size != theirs.signature.size) {
    if (errors_return) return;  // The program will be told.
    report("ranks give a collective call different sizes",
           [](const Call& call) { return call.signature.Describe(); });
    AbortJob(1);
  }
  if (mine.operation != theirs.operation) {
    report("ranks give a reduction different operations",
           [](const Call& call) { return std::string(call.operation.data()); });
  }
  if (mine.assertions != theirs.assertions)
    report("ranks give a fence different assertions", AssertionNames, Kind::kFalseAssertion);
  if (!theirs.signature.Matches(mine.signature))
    ReportMismatch(theirs.signature, {"called", their_site}, mine.signature, {"called", own_site});
}

class CollectiveMatcher final : btl::Listener {
 public:
  explicit CollectiveMatcher(Runtime& runtime) : network_(runtime.network) {
    btl::Recorder::Name({{btl::tags::kCollectiveCall, "check.collective"}});
    network_.Listen(btl::tags::kCollectiveCall, this);
  }

  void Note(const Communicator& comm, const CollectiveArguments& arguments) {
    const Group& all = comm.everyone();
    const int next = all.Process((all.rank() + 1) % all.size());
    Call call{comm.context(), Signature::Of(arguments.data), Export(next, CurrentStack()),
              arguments.root, arguments.assertions,          {}};
    std::string_view(arguments.operation).copy(call.operation.data(), call.operation.size() - 1);
    network_.endpoint(next).Send(btl::tags::kCollectiveCall, call);
    Unmatched& unmatched = unmatched_[call.context];
    unmatched.own.push_back({call, !comm.error_handler().is_fatal()});
    Match(call.context, unmatched);
  }

 private:
  struct Own {
    Call call;
    bool errors_return;
  };

  // At most one of the queues holds anything.
  struct Unmatched {
    std::deque<Own> own;
    std::deque<Call> theirs;
    int peer = 0;
  };

  void OnFragment(int source, btl::Tag /*tag*/, ConstBytes fragment) override {
    auto call = btl::Reader(fragment).Read<Call>();
    call.operation.back() = '\0';
    Unmatched& unmatched = unmatched_[call.context];
    unmatched.peer = source;
    unmatched.theirs.push_back(call);
    Match(call.context, unmatched);
  }

  // Stacks that have been compared before are of the same function.
  bool IsKnownToAgree(const Call& mine, int peer, Call theirs) {
    const uint64_t stacks = KeyOf(mine.stack, peer, std::exchange(theirs.stack, mine.stack));
    if (compared_.Has(stacks)) return std::memcmp(&mine, &theirs, sizeof mine) == 0;
    compared_.Add(stacks);
    return false;
  }

  void Match(uint64_t context, Unmatched& unmatched) {
    auto& [own, theirs, peer] = unmatched;
    if (own.empty() || theirs.empty()) return;
    if (!IsKnownToAgree(own.front().call, peer, theirs.front()))
      Compare(own.front().call, own.front().errors_return, peer, theirs.front());
    own.pop_front();
    theirs.pop_front();
    constexpr size_t kKept = 16;  // Making the queues takes longer than a collective.
    if (own.empty() && theirs.empty() && unmatched_.size() > kKept) unmatched_.erase(context);
  }

  btl::Network& network_;
  std::map<uint64_t, Unmatched> unmatched_;
  RecentKeys compared_;
};

[[gnu::constructor]] void Subscribe() {
  events::runtime_created.Subscribe(PerRuntime<CollectiveMatcher>::Create);
  events::collective_called.Subscribe(
      [](const Communicator& comm, const CollectiveArguments& arguments) {
        // The ranks of an intercommunicator rightly differ in all but the call.
        if (comm.everyone().size() > 1)
          PerRuntime<CollectiveMatcher>::Get().Note(
              comm, comm.is_inter() ? CollectiveArguments() : arguments);
      });
}

}  // namespace
}  // namespace limpid::check
