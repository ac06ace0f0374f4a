#include "mpi/api/requests.h"

#include <algorithm>
#include <set>

#include "mpi/api/arguments.h"
#include "mpi/bodies/messages/completion.h"
#include "mpi/events/requests.h"
#include "mpi/object/status.h"
#include "mpi/p2p/generalized_request.h"
#include "mpi/p2p/request.h"
#include "mpi/runtime/runtime.h"

namespace limpid::api {

using namespace mpi;

namespace {

// The user's array of requests. Completing one updates its handle, unless the array is const.
class RequestArray {
 public:
  RequestArray(std::span<const MPI_Request> handles, const char* name)
      : handles_(handles), name_(name) {
    for (size_t i = 0; i < handles.size(); ++i) has_active_ = Active(i) != nullptr || has_active_;
  }
  RequestArray(std::span<MPI_Request> handles, const char* name)
      : RequestArray(std::span<const MPI_Request>(handles), name) {
    writable_ = handles.data();
    events::requests_awaited(handles_);
  }

  bool AllDone() {
    while (first_pending_ < handles_.size() && !IsPending(first_pending_)) ++first_pending_;
    return first_pending_ == handles_.size();
  }

  // Also true if none is active.
  bool AnyDone() const { return !has_active_ || FirstDone() != handles_.size(); }

  void WaitForAll() {
    WaitUntil([&] { return AllDone(); }, [&](WaitState& state) { DescribePending(state); });
  }

  void WaitForAny() const {
    WaitUntil([&] { return AnyDone(); }, [&](WaitState& state) { DescribeAny(state); });
  }

  // Before a wait or a test for just one of them.
  void BeginChoice() {
    if (kChecked && handles_.size() > 1 && writable_ != nullptr)
      events::choosing_request(handles_, only_);
  }

  void AnnounceFailedPoll() const {
    events::poll_failed([&](WaitState& state) { DescribeAny(state); });
  }

  // Each of these follows AllDone() or AnyDone().

  void CompleteAll(MPI_Status* statuses, size_t first = 0) {
    for (size_t i = first; i < handles_.size(); ++i) CompleteAmongSeveral(i, statuses, i);
    RaiseIfAnyFailed();
  }

  void CompleteAny(int& index, MPI_Status* status) {
    if (!has_active_) {
      index = MPI_UNDEFINED;
      FillEmptyStatus(status);
      return;
    }
    index = static_cast<int>(FirstDone());
    if (kChecked && handles_.size() > 1 && writable_ != nullptr)
      events::request_chosen(handles_, index);
    Complete(index, status);
  }

  void CompleteSome(int& outcount, int* indices, MPI_Status* statuses) {
    outcount = has_active_ ? 0 : MPI_UNDEFINED;
    if (has_active_) arg::Out(indices, "array_of_indices");
    for (size_t i = 0; i < handles_.size(); ++i) {
      if (!IsDone(i)) continue;
      indices[outcount] = static_cast<int>(i);
      CompleteAmongSeveral(i, statuses, outcount++);
    }
    RaiseIfAnyFailed();
  }

 private:
  Request* Active(size_t i) const {
    if (handles_[i] == MPI_REQUEST_NULL) return nullptr;
    auto& request = Resolve<Request>(handles_[i], name_);
    return request.is_active() ? &request : nullptr;
  }

  bool IsDone(size_t i) const {
    const Request* request = Active(i);
    return request != nullptr && request->IsDone();
  }

  bool IsPending(size_t i) const {
    const Request* request = Active(i);
    return request != nullptr && !request->IsDone();
  }

  // Returns whether each pending request named whom it needs.
  bool DescribePending(WaitState& state) const {
    std::set<std::vector<int>> distinct;
    bool all_known = true;
    for (size_t i = 0; i < handles_.size(); ++i) {
      if (!IsPending(i)) continue;
      Active(i)->DescribeWait(state);
      if constexpr (kChecked) {
        constexpr size_t kMostNamed = 4;
        if (state.requests.size() < kMostNamed) state.requests.push_back(*Active(i)->event_mark);
      }
      all_known = all_known && !state.needs.empty();
      for (std::vector<int>& need : std::exchange(state.needs, {}))
        distinct.insert(std::move(need));
    }
    state.needs.assign(distinct.begin(), distinct.end());
    return all_known;
  }

  void DescribeAny(WaitState& state) const {
    const bool all_known = DescribePending(state);
    std::vector<int> anyone;
    for (const std::vector<int>& need : std::exchange(state.needs, {}))
      anyone.insert(anyone.end(), need.begin(), need.end());
    if (all_known) state.needs = {anyone};
  }

  size_t FirstDone() const {
    if (kChecked && only_ >= 0) return IsDone(only_) ? only_ : handles_.size();
    size_t i = 0;
    while (i < handles_.size() && !IsDone(i)) ++i;
    return i;
  }

  void Complete(size_t i, MPI_Status* status) {
    const Ref request(Active(i));
    if (!request) {
      FillEmptyStatus(status);
      return;
    }
    if (writable_ != nullptr && request->is_persistent()) {
      request->set_active(false);
    } else if (writable_ != nullptr) {
      Withdraw(*request, writable_[i]);
      request->DeliverLast(status);
      events::request_completed(*request);
      return;
    }
    request->Deliver(status);
    events::request_completed(*request);
  }

  // The statuses get error codes if and only if some request fails.
  void CompleteAmongSeveral(size_t i, MPI_Status* statuses, size_t position) {
    int code = MPI_SUCCESS;
    try {
      Complete(i, statuses == nullptr ? nullptr : &statuses[position]);
    } catch (const Error& error) {
      code = error.code();
      if (!failure_) {
        failure_ = error.As(MPI_ERR_IN_STATUS, Cat("request ", i, " failed: ", error.what()));
        for (size_t j = 0; statuses != nullptr && j < position; ++j)
          statuses[j].MPI_ERROR = MPI_SUCCESS;
      }
    }
    if (failure_ && statuses != nullptr) statuses[position].MPI_ERROR = code;
  }

  void RaiseIfAnyFailed() const {
    if (failure_) throw Error(*failure_);
  }

  const std::span<const MPI_Request> handles_;
  const char* const name_;
  MPI_Request* writable_ = nullptr;
  bool has_active_ = false;
  size_t first_pending_ = 0;
  int only_ = -1;
  std::optional<Error> failure_;
};

constexpr const char* kArrayName = "array_of_requests";

void TestAll(RequestArray requests, int& flag, MPI_Status* statuses) {
  runtime().progress.PollPolitely();
  flag = requests.AllDone();
  flag != 0 ? requests.CompleteAll(statuses) : requests.AnnounceFailedPoll();
}

void TestAny(RequestArray requests, int& index, int& flag, MPI_Status* status) {
  runtime().progress.PollPolitely();
  index = MPI_UNDEFINED;
  requests.BeginChoice();
  flag = requests.AnyDone();
  flag != 0 ? requests.CompleteAny(index, status) : requests.AnnounceFailedPoll();
}

void TestSome(RequestArray requests, int& outcount, int* indices, MPI_Status* statuses) {
  runtime().progress.PollPolitely();
  requests.CompleteSome(outcount, indices, statuses);
  if (outcount == 0) requests.AnnounceFailedPoll();
}

void WaitAny(RequestArray requests, int& index, MPI_Status* status) {
  requests.BeginChoice();
  requests.WaitForAny();
  requests.CompleteAny(index, status);
}

}  // namespace

void Wait(MPI_Request& request, MPI_Status* status) {
  int index = 0;
  WaitAny({std::span(&request, 1), "request"}, index, status);
}

void Waitany(std::span<MPI_Request> requests, int& index, MPI_Status* status) {
  WaitAny({requests, kArrayName}, index, status);
}

void WaitForRest(std::span<MPI_Request> requests, MPI_Status* statuses, size_t completed) {
  RequestArray array(requests, kArrayName);
  array.WaitForAll();
  array.CompleteAll(statuses, completed);
}

void Waitall(std::span<MPI_Request> requests, MPI_Status* statuses) {
  WaitForRest(requests, statuses, 0);
}

void Waitsome(std::span<MPI_Request> requests, int& outcount, int* indices, MPI_Status* statuses) {
  RequestArray array(requests, kArrayName);
  runtime().progress.Poll();  // Or a request that is always done would starve the others.
  array.WaitForAny();
  array.CompleteSome(outcount, indices, statuses);
}

void Test(MPI_Request& request, int& flag, MPI_Status* status) {
  int index = 0;
  TestAny({std::span(&request, 1), "request"}, index, flag, status);
}

void Testany(std::span<MPI_Request> requests, int& index, int& flag, MPI_Status* status) {
  TestAny({requests, kArrayName}, index, flag, status);
}

void Testall(std::span<MPI_Request> requests, int& flag, MPI_Status* statuses) {
  TestAll({requests, kArrayName}, flag, statuses);
}

void Testsome(std::span<MPI_Request> requests, int& outcount, int* indices, MPI_Status* statuses) {
  TestSome({requests, kArrayName}, outcount, indices, statuses);
}

void Request_get_status(MPI_Request request, int& flag, MPI_Status* status) {
  int index = 0;
  TestAny({std::span<const MPI_Request>(&request, 1), "request"}, index, flag, status);
}

void Request_get_status_any(std::span<const MPI_Request> requests, int& index, int& flag,
                            MPI_Status* status) {
  TestAny({requests, kArrayName}, index, flag, status);
}

void Request_get_status_all(std::span<const MPI_Request> requests, int& flag,
                            MPI_Status* statuses) {
  TestAll({requests, kArrayName}, flag, statuses);
}

void Request_get_status_some(std::span<const MPI_Request> requests, int& outcount, int* indices,
                             MPI_Status* statuses) {
  TestSome({requests, kArrayName}, outcount, indices, statuses);
}

void Start(MPI_Request& request) {
  auto& object = Resolve<Request>(request, "request");
  if (!object.is_persistent()) RaiseArgument(MPI_ERR_REQUEST, "request", "is not persistent");
  if (object.is_active()) RaiseArgument(MPI_ERR_REQUEST, "request", "is still active");
  object.Start();
  object.set_active(true);
}

void Startall(std::span<MPI_Request> requests) { std::ranges::for_each(requests, Start); }

void Cancel(MPI_Request& request) {
  auto& object = Resolve<Request>(request, "request");
  if (object.is_active()) object.Cancel();
}

void Request_free(MPI_Request& request) {
  const Ref object(&Resolve<Request>(request, "request"));
  if (object->is_active()) object->Abandon();
  Withdraw(*object, request);
}

void Grequest_start(MPI_Grequest_query_function* query_fn, MPI_Grequest_free_function* free_fn,
                    MPI_Grequest_cancel_function* cancel_fn, void* extra_state,
                    MPI_Request& request) {
  request = GeneralizedRequest::Begin({query_fn, free_fn, cancel_fn, extra_state});
}

void Grequest_complete(MPI_Request request) {
  arg::RequestOfKind<GeneralizedRequest>(request, "MPI_Grequest_start").Complete();
}

}  // namespace limpid::api
