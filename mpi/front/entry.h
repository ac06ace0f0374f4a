#pragma once

#include <type_traits>

#include "base/pinned.h"
#include "mpi/front/core.h"
#include "mpi/front/dialect.h"
#include "mpi/object/foreign_call.h"

namespace limpid::front {

template <class T>
Word WordOf(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<Word>(value);
  } else {
    return static_cast<Word>(value);
  }
}

template <class T>
T As(Word word) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(word);
  } else {
    return static_cast<T>(word);
  }
}

// On return from a call of mpif.h. A later call that lacks ierror then passes null, and not an
// address that the library has left there.
#if __has_attribute(zero_call_used_regs)
#define LIMPID_CLEARS_ARGUMENTS __attribute__((zero_call_used_regs("all-gpr-arg")))
#else
#define LIMPID_CLEARS_ARGUMENTS
#endif

// Becomes whatever integer or pointer a parameter is: the front ends erase most types.
class Any {
 public:
  template <class T>
  explicit Any(T value) : word_(WordOf(value)) {}

  template <class T>
    requires std::is_scalar_v<T>
  operator T() const {
    return As<T>(word_);
  }

 private:
  Word word_;
};

// The user's stay in a front end. The core takes the calls within it for the user's own.
class Entry : Pinned {
 public:
  Entry(const Dialect& its_dialect, const char* function, const void* return_address,
        const void* frame);
  ~Entry() { foreign::current = outer_; }

  Word In(ValueClass value_class, Word value) const { return dialect[value_class].ToCore(value); }
  Word InIfDefined(ValueClass value_class, Word value) const {
    return dialect[value_class].ToCoreIfDefined(value);
  }

  void Describe(std::initializer_list<foreign::Argument> arguments, int*& ierror) const;
  // Statuses as the checks want them: none if they are to be ignored.
  foreign::Argument StatusArgument(const char* name, const void* statuses, Word count) const;

  // The code to return.
  int Result(int code) const;
  void Result(int code, int* ierror) const;

  // Null if `function` is.
  template <class Adapter>
  Adapter* Adapt(Adapter* adapter, const void* function) {
    if (IsNullCallback(function)) return nullptr;
    call_.callbacks[call_.callback_count++] = {reinterpret_cast<const void*>(adapter), function};
    return adapter;
  }

  void Add(foreign::Section& section) {
    section.next = call_.sections;
    call_.sections = &section;
  }

  // These give the lengths of arrays that the call does not state. `comm` is the user's handle.
  enum class Side : uint8_t { kSending, kReceiving };
  int Peers(Word comm) const;
  int Neighbors(Word comm, Side side) const;
  bool IsRoot(int root, Word comm) const;
  bool IsInPlace(const void* buffer) const;

  const Dialect& dialect;

 private:
  static bool IsNullCallback(const void* function);

  foreign::Call call_;
  foreign::Call* const outer_;
};

}  // namespace limpid::front
