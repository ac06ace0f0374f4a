// A program must not need its sends to be buffered, or its collectives to let a rank go early. The
// run stays as it is: each rank tells the launcher what would have had to wait for what. Any part
// of that graph has only true cycles, so a pair of calls that keeps recurring is told only a few
// times.

#include <algorithm>
#include <map>
#include <unordered_map>
#include <vector>

#include "base/hash.h"
#include "base/recent_keys.h"
#include "check/label.h"
#include "check/per_runtime.h"
#include "diag/debug/reporter.h"
#include "diag/dependence.h"
#include "mpi/coll/schedule.h"
#include "mpi/events/requests.h"

namespace limpid::check {
namespace {

using namespace mpi;
using Cause = Dependence::Cause;
using Point = Dependence::Point;

// In a position that a label carries.
constexpr uint64_t kIsTold = uint64_t{1} << 63;
constexpr uint64_t kIsWildcard = uint64_t{1} << 62;
constexpr uint64_t kFlags = kIsTold | kIsWildcard;

struct Meeting {
  Point start;
  uint64_t id;
};

struct Timeline {
  uint64_t position = 0;
  StackId previous = 0;
  std::optional<Meeting> meeting;
};

struct History {
  explicit History(const Runtime& /*runtime*/) {}

  Timeline serial{1, 0, std::nullopt};
  uint64_t threads = 0;
  std::unordered_map<uint64_t, uint8_t> recurrences;
  RecentKeys told_enough;
  // By context and tag: the first call that left open whose message it would get.
  std::map<std::pair<pml::Context, int>, uint64_t> first_wildcards;
  std::vector<Dependence> untold;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Timeline of_thread;

History& All() { return PerRuntime<History>::Get(); }

Timeline& OwnTimeline() {
  if (runtime().thread_level != MPI_THREAD_MULTIPLE) return All().serial;
  if (of_thread.position == 0) of_thread.position = ++All().threads << Point::kThreadShift;
  return of_thread;
}

Point Own(uint64_t position) { return {runtime().job.rank(), position & ~kFlags}; }

uint64_t Advance() { return ++OwnTimeline().position; }

// A position for the start of an operation, with kIsTold if that is still news.
uint64_t Begin(int peer) {
  constexpr uint8_t kMostRecurrences = 8;
  const StackId stack = CurrentStack();
  const uint64_t calls = uint64_t{std::exchange(OwnTimeline().previous, stack)} << 32 | stack;
  const uint64_t key = KeyOf(calls, peer);
  if (All().told_enough.Has(key)) return Advance();
  uint8_t& seen = All().recurrences[key];
  if (seen == kMostRecurrences) {
    All().told_enough.Add(key);
    return Advance();
  }
  ++seen;
  return Advance() | kIsTold;
}

void Flush() {
  if (Runtime::instance != nullptr && !All().untold.empty())
    runtime().job.Tell(Dependence::Encode(std::exchange(All().untold, {})));
}

void Tell(const Dependence& dependence) {
  constexpr size_t kBatch = 256;
  All().untold.push_back(dependence);
  if (All().untold.size() == kBatch) Flush();
}

// A test, or a wait for any of several, could have done without this one.
bool MustComplete() {
  const std::string_view call = current_call.function;
  return std::ranges::none_of(
      std::array{"MPI_Test", "MPI_Waitany", "MPI_Waitsome", "MPI_Request_", "MPI_Win_"},
      [&](const char* start) { return call.starts_with(start); });
}

bool IsFollowed(const pml::Envelope& envelope, int peer) {
  return IsGathered() && pml::IsPointToPoint(envelope.context) && peer < runtime().job.size();
}

void OnSending(pml::Send& send, const ConstBuffer& /*data*/) {
  SetFact(send.label, &Facts::position,
          IsFollowed(send.envelope, send.peer) ? Begin(send.peer) : 0);
}

void OnSendEnded(const pml::Send& send) {
  const Facts facts = FactsOf(send.label);
  if ((facts.position & kIsTold) != 0 && MustComplete())
    Tell({Point::MatchOf(Own(facts.position)), Own(Advance()), Cause::kSend, facts.stack});
}

void OnSeeking(events::Search& search) {
  if (!IsGathered()) return;
  const auto& [context, source, tag] = search.wanted;
  const bool is_wildcard =
      source == MPI_ANY_SOURCE && search.comm.peer_count() > (search.comm.is_inter() ? 1 : 2);
  if (search.receive != nullptr)
    SetFact(search.receive->label, &Facts::position,
            Begin(source) | (is_wildcard ? kIsWildcard : 0));
  // A program that probes without waiting takes what comes, too.
  if (is_wildcard || search.is_test)
    All().first_wildcards.try_emplace({context, tag}, OwnTimeline().position);
}

void OnDelivered(const events::Delivery& delivery) {
  const pml::Receive& receive = delivery.transfer;
  const Facts own = FactsOf(receive.label);
  const uint64_t sent = FactsOf(receive.peer_label).position;
  if (((own.position | sent) & kIsTold) == 0 || own.position == 0 || sent == 0) return;
  const Point send{receive.sender, sent & ~kFlags};
  // Unbuffered, the message might have gone to an earlier wildcard.
  uint64_t posted = own.position & ~kFlags;
  for (const int tag : {receive.matched.tag, MPI_ANY_TAG}) {
    const auto wildcard = All().first_wildcards.find({receive.matched.context, tag});
    if (wildcard != All().first_wildcards.end()) posted = std::min(posted, wildcard->second);
  }
  if ((sent & kIsTold) != 0) Tell({Own(posted), Point::MatchOf(send), Cause::kPosting, own.stack});
  if ((own.position & kIsWildcard) == 0 && MustComplete())
    Tell({send, Own(Advance()), Cause::kReceive, CurrentStack()});
}

void OnCollective(const Communicator& comm, const CollectiveArguments& /*arguments*/) {
  std::optional<Meeting>& meeting = OwnTimeline().meeting;
  meeting.reset();
  const Group& all = comm.everyone();
  if (!IsGathered() || all.size() == 1 || all.has_foreign_members()) return;
  const uint64_t position = Begin(MPI_PROC_NULL);
  // The parts of a split may share a context.
  if ((position & kIsTold) != 0)
    meeting = {Own(position), Mix(Mix(comm.context(), all.Process(0)), comm.collectives()) >> 1};
}

void OnRun(Schedule& schedule) {
  const std::optional<Meeting> meeting = std::exchange(OwnTimeline().meeting, std::nullopt);
  if (!meeting || schedule.duration() != Duration::kThisCall) return;
  const Point all = Point::Meeting(meeting->id);
  Tell({meeting->start, all, Cause::kCollective, CurrentStack()});
  Tell({all, Own(Advance()), Cause::kCollective, CurrentStack()});
}

[[gnu::constructor]] void Subscribe() {
  events::sending.Subscribe(OnSending);
  events::send_ended.Subscribe(OnSendEnded);
  events::send_cancelling.Subscribe([](pml::Send& send) {
    SetFact(send.label, &Facts::position, FactsOf(send.label).position & ~kIsTold);
  });
  events::seeking_message.Subscribe(OnSeeking);
  events::message_delivered.Subscribe(OnDelivered);
  events::receive_abandoned.Subscribe([](pml::Receive& receive) {
    SetFact(receive.label, &Facts::position, FactsOf(receive.label).position | kIsWildcard);
  });
  events::collective_called.Subscribe(OnCollective);
  events::run_starting.Subscribe(OnRun);
  events::schedule_deferred.Subscribe([](Schedule&) { OwnTimeline().meeting.reset(); });
  events::leaving_job.Subscribe(Flush);
}

}  // namespace
}  // namespace limpid::check
