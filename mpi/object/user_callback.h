#pragma once

#include <utility>

#include "base/library_lock.h"
#include "diag/call_site.h"
#include "mpi/object/foreign_call.h"

namespace limpid::mpi {

inline bool IsFortranCall() { return foreign::current != nullptr && foreign::current->is_fortran; }

// Null unless the current call has passed `function` as an adapter.
const void* AdaptedBy(const void* function);

// In a catch block that keeps a callback's exception. The library has a C++ run-time of its own, so
// the program's would count it as uncaught for ever.
void NoteThatUsersExceptionIsCaught();

// A function that the current call passes to the library. It runs without the library lock.
template <class Function>
class UserCallback {
 public:
  UserCallback() = default;
  UserCallback(Function* function)
      : function_(function), adapted_(AdaptedBy(reinterpret_cast<const void*>(function))) {}

  Function* get() const { return function_; }
  explicit operator bool() const { return function_ != nullptr; }

  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    Function* const function = function_;  // Once the lock is gone, this object may go too.
    foreign::adapted = adapted_;
    const Outside outside;
    return function(arguments...);
  }

 private:
  struct Outside : Unlocked {
    ~Outside() {
      foreign::current = call;
      current_call = site;
    }

    const CallSite site = current_call;  // The callback may call MPI.
    foreign::Call* call = std::exchange(foreign::current, nullptr);
  };

  Function* function_ = nullptr;
  const void* adapted_ = nullptr;
};

}  // namespace limpid::mpi
