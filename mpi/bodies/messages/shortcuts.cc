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

}  // namespace limpid::shortcut
