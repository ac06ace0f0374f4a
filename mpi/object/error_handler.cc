#include "mpi/object/error_handler.h"

#include "base/library_lock.h"
#include "mpi/object/error.h"

namespace limpid::mpi {

constinit HandleTable ErrorHandler::handles({"error handler", "MPI_ERRHANDLER_NULL", 320,
                                             MPI_ERR_ERRHANDLER});

namespace {

constexpr std::array kNouns = {"the communicator", "the datatype", "the window", "the file",
                               "the session"};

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

int ErrorHandler::Invoke(const ErrorScope& scope, int code) const {
  uintptr_t handle = scope.handle();
  if (function_) function_(&handle, &code);
  return code;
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

uint32_t ErrorScope::handle() const {
  if (const uint32_t own = HandleTable::HandleOf(*this); own != 0) return own;
  if (kind_ == ObjectKind::kFile) return HandleCast<uint32_t>(MPI_FILE_NULL);
  return kind_ == ObjectKind::kSession ? HandleCast<uint32_t>(MPI_SESSION_NULL)
                                       : HandleCast<uint32_t>(MPI_COMM_NULL);
}

std::string ErrorScope::Describe() const {
  const char* noun = kNouns[static_cast<size_t>(kind_)];
  if (name.empty()) return noun;
  return is_predefined() ? Printable(name) : Cat(noun, " \"", Printable(name), "\"");
}

}  // namespace limpid::mpi
