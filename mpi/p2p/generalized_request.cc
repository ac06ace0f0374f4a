#include "mpi/p2p/generalized_request.h"

#include "base/library_lock.h"
#include "mpi/object/error.h"
#include "mpi/object/status.h"

namespace limpid::mpi {
namespace {

template <class Function, class... Arguments>
int CallUser(const UserCallback<Function>& function, Arguments... arguments) {
  return function ? function(arguments...) : MPI_SUCCESS;
}

void RaiseIfFailed(const char* callback, int code) {
  if (code != MPI_SUCCESS)
    Raise(code, "the ", callback, " function of a generalized request returned ", code);
}

}  // namespace

MPI_Request GeneralizedRequest::Begin(const Callbacks& callbacks) {
  const Ref request = Make<GeneralizedRequest>(callbacks);
  Publish<Request>(*request);  // For Complete to withdraw.
  return Publish<Request>(*request);
}

void GeneralizedRequest::Complete() {
  if (std::exchange(is_complete_, true)) Refuse("is complete already");
  const Ref keep(this);
  handles.Withdraw(*this);
  if (is_abandoned_) RaiseIfFailed("free", Free());
}

int GeneralizedRequest::Query(MPI_Status* status) const {
  MPI_Status filled;
  FillEmptyStatus(&filled);
  const int code = CallUser(callbacks_.query, callbacks_.state, &filled);
  FillStatus(status, filled.MPI_SOURCE, filled.MPI_TAG, SizeIn(filled), IsCancelled(filled));
  return code;
}

int GeneralizedRequest::Free() const { return CallUser(callbacks_.free, callbacks_.state); }

void GeneralizedRequest::Deliver(MPI_Status* status) { RaiseIfFailed("query", Query(status)); }

void GeneralizedRequest::DeliverLast(MPI_Status* status) {
  const int queried = Query(status);
  RaiseIfFailed("free", Free());
  RaiseIfFailed("query", queried);
}

void GeneralizedRequest::Cancel() {
  RaiseIfFailed("cancel", CallUser(callbacks_.cancel, callbacks_.state, int{is_complete_}));
}

void GeneralizedRequest::Abandon() {
  if (std::exchange(is_abandoned_, true)) {
    if (!is_complete_) Refuse("was freed already");
  } else if (is_complete_) {
    RaiseIfFailed("free", Free());
  }
}

}  // namespace limpid::mpi
