#pragma once

#include "mpi/p2p/request.h"

namespace limpid::mpi {

// An operation of the user's own. Its handle stays valid until Complete, even if it is freed.
class GeneralizedRequest final : public Request {
 public:
  struct Callbacks {
    UserCallback<MPI_Grequest_query_function> query;
    UserCallback<MPI_Grequest_free_function> free;
    UserCallback<MPI_Grequest_cancel_function> cancel;
    void* state;
  };

  explicit GeneralizedRequest(const Callbacks& callbacks)
      : Request(nullptr, Life::kOnce), callbacks_(callbacks) {}

  static MPI_Request Begin(const Callbacks& callbacks);
  void Complete();

  bool IsDone() const override { return is_complete_; }
  void Deliver(MPI_Status* status) override;
  void DeliverLast(MPI_Status* status) override;
  void Cancel() override;
  void Abandon() override;

 private:
  int Query(MPI_Status* status) const;
  int Free() const;

  const Callbacks callbacks_;
  bool is_complete_ = false;
  bool is_abandoned_ = false;
};

}  // namespace limpid::mpi
