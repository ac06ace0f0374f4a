#pragma once

#include "diag/wait_state.h"
#include "mpi/object/error_handler.h"
#include "mpi/object/handles.h"

namespace limpid::mpi {

// An operation that the user completes with a call of the Wait or Test family.
class Request : public Object {
 public:
  using Handle = MPI_Request;
  static HandleTable handles;

  enum class Life : uint8_t { kOnce, kPersistent };

  Request(ErrorScope* scope, Life life)
      : scope_(scope), life_(life), active_(life == Life::kOnce) {}

  // One shared request for all sends that were over before their call returned.
  static MPI_Request Finished() {
    if (handles.Find(kFinished) == nullptr) DefineFinished();
    return HandleCast<MPI_Request>(kFinished);
  }
  static bool IsFinished(MPI_Request handle) { return HandleCast<uintptr_t>(handle) == kFinished; }

  bool is_persistent() const { return life_ == Life::kPersistent; }
  bool is_active() const { return active_; }
  void set_active(bool active) { active_ = active; }

  // Starts the operation, again each time for a persistent request.
  virtual void Start() {}
  virtual bool IsDone() const = 0;

  // Tells the user of the end: gives buffers back, fills the status, and raises the operation's
  // error. MPI_Request_get_status may call it before the last time.
  virtual void Deliver(MPI_Status* status) = 0;

  // The last time, for a request that is not persistent.
  virtual void DeliverLast(MPI_Status* status) { Deliver(status); }

  // Adds whom it needs, if it knows.
  virtual void DescribeWait(WaitState& /*state*/) const {}

  virtual void Cancel() {}

  // The user has freed the handle while the operation is active.
  virtual void Abandon() {}

 protected:
  ErrorScope* scope() const { return scope_.get(); }
  void set_scope(ErrorScope* scope) { scope_ = Ref(scope); }
  // Raises MPI_ERR_REQUEST: "argument request `complaint`".
  [[noreturn]] void Refuse(std::string_view complaint) const;

 private:
  static constexpr uint32_t kNull = 384;
  // The last of the values that the ABI sets aside for predefined requests, and does not use.
  static constexpr uintptr_t kFinished = kNull + 127;

  [[gnu::cold]] static void DefineFinished();

  Ref<ErrorScope> scope_;
  const Life life_;
  bool active_;
};

}  // namespace limpid::mpi
