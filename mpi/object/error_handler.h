#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mpi/object/handles.h"
#include "mpi/object/user_callback.h"

namespace limpid::mpi {

// The kinds of object that have error handlers or attributes.
enum class ObjectKind : uint8_t { kCommunicator, kDatatype, kWindow, kFile, kSession };

class ErrorScope;

class ErrorHandler : public Object {
 public:
  using Handle = MPI_Errhandler;
  static HandleTable handles;

  ErrorHandler() = default;  // A predefined one.

  template <class ScopeHandle>
  ErrorHandler(ObjectKind kind, void (*function)(ScopeHandle*, int*, ...))
      : kind_(kind), function_(reinterpret_cast<Function*>(function)) {}

  bool is_fatal() const { return is_predefined() && HandleOf(*this) != MPI_ERRORS_RETURN; }
  bool Suits(ObjectKind kind) const { return is_predefined() || kind == kind_; }

  // Runs the user's function, if there is one, without the library lock. Returns the code as that
  // leaves it.
  int Invoke(const ErrorScope& scope, int code) const;

 private:
  using Function = void(void* handle, int* code, ...);

  ObjectKind kind_ = ObjectKind::kCommunicator;
  UserCallback<Function> function_;
};

// An object on which errors are raised: a communicator, a window, a file or a session.
class ErrorScope : public Object {
 public:
  explicit ErrorScope(ObjectKind kind);

  ErrorHandler& error_handler() const { return *handler_; }
  void set_error_handler(ErrorHandler& handler);
  bool was_handler_set() const { return was_handler_set_; }

  // Its handle, or the null handle of its kind if it has none.
  uint32_t handle() const;

  // For messages: its name, or its kind if it has none.
  std::string Describe() const;

  std::string name;

 private:
  const ObjectKind kind_;
  Ref<ErrorHandler> handler_;
  bool was_handler_set_ = false;
};

}  // namespace limpid::mpi
