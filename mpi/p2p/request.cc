#include "mpi/p2p/request.h"

#include "mpi/object/error.h"
#include "mpi/object/status.h"

namespace limpid::mpi {
namespace {

class FinishedRequest final : public Request {
 public:
  FinishedRequest() : Request(nullptr, Life::kOnce) {}

  bool IsDone() const override { return true; }
  void Deliver(MPI_Status* status) override { FillStatus(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0); }
};

}  // namespace

constinit HandleTable Request::handles({"request", "MPI_REQUEST_NULL", 384, MPI_ERR_REQUEST});

void Request::Refuse(std::string_view complaint) const {
  throw Error(MPI_ERR_REQUEST, Cat("argument request ", complaint), scope());
}

MPI_Request Request::Finished() {
  // The ABI leaves the values after MPI_REQUEST_NULL unused.
  const auto handle = HandleCast<MPI_Request>(handles.kind().null_value + 127);
  if (Find<Request>(handle) == nullptr) Predefine<Request>(handle, *Make<FinishedRequest>());
  return handle;
}

}  // namespace limpid::mpi
