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

constinit HandleTable Request::handles({"request", "MPI_REQUEST_NULL", kNull, MPI_ERR_REQUEST});

void Request::Refuse(std::string_view complaint) const {
  throw Error(MPI_ERR_REQUEST, Cat("argument request ", complaint), scope());
}

void Request::DefineFinished() { handles.Predefine(kFinished, *Make<FinishedRequest>()); }

}  // namespace limpid::mpi
