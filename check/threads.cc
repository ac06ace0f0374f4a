// Threads must keep to the level that the program asked for, though Limpid could bear more, and
// must not share a collective's communicator or a request.

#include <pthread.h>

#include <algorithm>
#include <vector>

#include "check/per_runtime.h"
#include "diag/debug/reporter.h"
#include "mpi/comm/communicator.h"
#include "mpi/events/requests.h"
#include "mpi/p2p/request.h"

namespace limpid::check {
namespace {

using namespace mpi;

// A thread's outermost call that needs MPI to be running.
struct ActiveCall {
  Site site() const { return SiteOf(Unwind(call)->stack); }

  const void* thread;  // Its `depth`.
  CallSite call;
  const Communicator* collective = nullptr;
  std::span<const MPI_Request> requests = {};
};

struct Calls {
  explicit Calls(const Runtime& /*runtime*/) {}

  std::vector<ActiveCall> active;
  StackId started = 0;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local int depth = 0;
// Of the thread's ActiveCall, or 0.
[[gnu::tls_model("initial-exec")]] constinit thread_local int admitted_depth = 0;

Calls& All() { return PerRuntime<Calls>::Get(); }

// Of a thread that has one.
ActiveCall& Own() {
  ActiveCall* own = &All().active.back();
  while (own->thread != &depth) --own;
  return *own;
}

bool IsAmong(const CallSite& call, std::initializer_list<std::string_view> functions) {
  return std::ranges::count(functions, call.function) != 0;
}

bool IsForAnyThread(const CallSite& call) {
  return IsAmong(call, {"MPI_Query_thread", "MPI_Is_thread_main", "MPI_Abort"});
}

const char* DoubtAbout(const CallSite& call) {
  return IsAmong(call, {"MPI_Comm_rank", "MPI_Comm_size", "MPI_Get_processor_name"})
             ? "The call only reads what never changes, which libraries bear."
             : "";
}

[[gnu::noinline]] void CheckLevel(bool is_main) {
  const int level = runtime().thread_level;
  if (IsForAnyThread(current_call)) return;
  if (level < MPI_THREAD_SERIALIZED && !is_main) {
    Report({Kind::kThreadLevel,
            Cat("a second thread calls ", current_call.function, " under ",
                level == MPI_THREAD_SINGLE ? "MPI_THREAD_SINGLE" : "MPI_THREAD_FUNNELED"),
            {{"called", Here()}, {"started", SiteOf(All().started), "", true}},
            DoubtAbout(current_call)});
  } else if (!is_main && IsAmong(current_call, {"MPI_Finalize"})) {
    Report({Kind::kFinalizeThread,
            "MPI_Finalize is called by another thread than the one that started MPI",
            {{"called", Here()}, {"started", SiteOf(All().started), "", true}}});
  }
  for (const ActiveCall& other : All().active) {
    if (IsForAnyThread(other.call)) continue;
    if (level == MPI_THREAD_SERIALIZED) {
      Report({Kind::kThreadLevel,
              "two threads are in MPI at once under MPI_THREAD_SERIALIZED",
              {{"called", other.site()}, {"called", Here()}},
              DoubtAbout(*DoubtAbout(current_call) != '\0' ? current_call : other.call)});
    }
  }
}

void OnAdmitted() {
  if (admitted_depth != 0) return;
  const bool is_main = pthread_equal(pthread_self(), runtime().main_thread) != 0;
  if (!is_main || !All().active.empty()) CheckLevel(is_main);
  All().active.push_back({&depth, current_call});
  admitted_depth = depth;
}

void OnLeft() {
  if (admitted_depth != depth--) return;
  admitted_depth = 0;
  if (All().active.size() > 1) Own() = All().active.back();
  All().active.pop_back();
}

// At a lower level, the level is what is broken.
ActiveCall* OwnIfMultiple() {
  const bool is_outermost = admitted_depth != 0 && admitted_depth == depth;
  return runtime().thread_level == MPI_THREAD_MULTIPLE && is_outermost ? &Own() : nullptr;
}

void ReportConflict(const ActiveCall& other, std::string summary) {
  Report(
      {Kind::kThreadConflict, std::move(summary), {{"called", other.site()}, {"called", Here()}}});
}

void OnCollective(const Communicator& comm, const CollectiveArguments& /*arguments*/) {
  ActiveCall* own = OwnIfMultiple();
  if (own == nullptr || comm.everyone().size() == 1 || own->collective == &comm) return;
  for (const ActiveCall& other : All().active) {
    if (other.collective == &comm)
      ReportConflict(other, "two threads are in collective calls on one communicator at once");
  }
  own->collective = &comm;
}

void OnRequests(std::span<const MPI_Request> requests) {
  ActiveCall* own = OwnIfMultiple();
  if (own == nullptr) return;
  for (const ActiveCall& other : All().active) {
    if (&other == own || other.requests.empty()) continue;
    std::vector<MPI_Request> theirs(other.requests.begin(), other.requests.end());
    std::ranges::sort(theirs);
    const auto is_shared = [&](MPI_Request handle) {
      const Request* request = Find<Request>(handle);
      return request != nullptr && request->is_active() && !Request::IsFinished(handle) &&
             std::ranges::binary_search(theirs, handle);
    };
    if (std::ranges::any_of(requests, is_shared))
      ReportConflict(other, "two threads wait for or test one request at once");
  }
  own->requests = requests;
}

[[gnu::constructor]] void Subscribe() {
  events::library_started.Subscribe([] { All().started = CurrentStack(); });
  events::call_entered.Subscribe([] { ++depth; });
  events::call_admitted.Subscribe(OnAdmitted);
  events::call_left.Subscribe(OnLeft);
  events::collective_called.Subscribe(OnCollective);
  events::requests_awaited.Subscribe(OnRequests);
}

}  // namespace
}  // namespace limpid::check
