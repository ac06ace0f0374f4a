#include "mpi/bodies/messages/shortcuts.h"

#include <algorithm>

#include "mpi/bodies/messages/completion.h"

namespace limpid::shortcut {

using namespace mpi;

namespace {

bool IsPlain(MPI_Request handle) {
  return Request::IsFinished(handle) || handle == MPI_REQUEST_NULL ||
         PlainReceive::Cast(Find<Request>(handle)) != nullptr;
}

[[gnu::noinline, gnu::hot]] void WaitFor(const PlainReceive& receive) {
  WaitUntil([&] { return receive.IsDone(); });
}

// Of a plain one. It may be completed without an error.
bool IsReady(MPI_Request handle) {
  const PlainReceive* receive = PlainReceive::Cast(Find<Request>(handle));
  return receive == nullptr || (receive->IsDone() && !receive->has_failed());
}

bool IsPending(MPI_Request handle) {
  const PlainReceive* receive = PlainReceive::Cast(Find<Request>(handle));
  return receive != nullptr && !receive->IsDone();
}

// Leaves alone a request that is not plain, or has failed.
bool TryComplete(MPI_Request& handle, MPI_Status* status) {
  if (Request::IsFinished(handle)) {
    FillStatus(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    handle = MPI_REQUEST_NULL;
    return true;
  }
  PlainReceive* receive = PlainReceive::Cast(Find<Request>(handle));
  if (receive == nullptr) {
    if (handle == MPI_REQUEST_NULL) FillEmptyStatus(status);
    return handle == MPI_REQUEST_NULL;
  }
  if (!receive->IsDone()) WaitFor(*receive);
  if (receive->has_failed()) return false;
  receive->Deliver(status);
  Withdraw<Request>(*receive, handle);
  return true;
}

}  // namespace

[[gnu::flatten, gnu::hot]] bool Wait(MPI_Request& request, MPI_Status* status) {
  return TryComplete(request, status);
}

[[gnu::flatten, gnu::hot]] bool Waitall(std::span<MPI_Request> requests, MPI_Status* statuses) {
  if (!std::ranges::all_of(requests, [](MPI_Request one) { return IsPlain(one); })) return false;
  for (size_t i = 0; i < requests.size(); ++i) {
    if (!TryComplete(requests[i], statuses == nullptr ? nullptr : &statuses[i])) {
      api::WaitForRest(requests, statuses, i);
      break;
    }
  }
  return true;
}

[[gnu::flatten]] bool Waitany(std::span<MPI_Request> requests, int& index, MPI_Status* status) {
  for (MPI_Request& handle : requests) {
    if (handle == MPI_REQUEST_NULL) continue;
    if (!IsPlain(handle)) return false;
    if (!IsReady(handle)) continue;
    index = static_cast<int>(&handle - requests.data());
    return TryComplete(handle, status);
  }
  return false;
}

[[gnu::flatten]] bool Testall(std::span<MPI_Request> requests, int& flag, MPI_Status* statuses) {
  if (!std::ranges::all_of(requests, [](MPI_Request one) { return IsPlain(one); })) return false;
  runtime().progress.PollPolitely();
  flag = std::ranges::none_of(requests, [](MPI_Request one) { return IsPending(one); });
  return flag == 0 || Waitall(requests, statuses);
}

[[gnu::flatten]] bool Test(MPI_Request& request, int& flag, MPI_Status* status) {
  if (!IsPlain(request)) return false;
  runtime().progress.PollPolitely();
  flag = !IsPending(request);
  return flag == 0 || TryComplete(request, status);
}

}  // namespace limpid::shortcut
