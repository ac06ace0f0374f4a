#include "mpi/object/error_handler.h"

#include "base/library_lock.h"
#include "mpi/object/error.h"

namespace limpid::mpi {

constinit HandleTable ErrorHandler::handles({"error handler", "MPI_ERRHANDLER_NULL", 320,
                                             MPI_ERR_ERRHANDLER});

namespace {

// Error handlers may be used before MPI_Init and after MPI_Finalize.
const struct Lifetime : Pinned {
  Lifetime() {
    for (MPI_Errhandler handle : {MPI_ERRORS_ARE_FATAL, MPI_ERRORS_ABORT, MPI_ERRORS_RETURN}) {
      Predefine(handle, *Make<ErrorHandler>());
    }
  }
  ~Lifetime() { ErrorHandler::handles.Clear(); }
} lifetime;

}  // namespace

void ErrorHandler::Invoke(const Object& scope, int code) const {
  if (function_ == nullptr) return;
  const Ref<const ErrorHandler> keep(this);  // The function may replace its own handler.
  const uint32_t handle = HandleTable::HandleOf(scope);
  const Unlocked unlocked;
  trampoline_(function_, handle, code);
}

ErrorScope::ErrorScope(ObjectKind kind)
    : kind_(kind), handler_(Find<ErrorHandler>(MPI_ERRORS_ARE_FATAL)) {}

void ErrorScope::set_error_handler(ErrorHandler& handler) {
  if (!handler.Suits(kind_)) {
    RaiseArgument(MPI_ERR_ERRHANDLER, "errhandler", "was created for another kind of object");
  }
  handler_ = Ref(&handler);
  was_handler_set_ = true;
}

std::string ErrorScope::Describe() const {
  const char* noun = kind_ == ObjectKind::kWindow ? "the window" : "the communicator";
  if (name.empty()) return noun;
  return is_predefined() ? name : Cat(noun, " \"", name, "\"");
}

}  // namespace limpid::mpi
