#pragma once

#include "mpi/front/values.h"

// What the core calls in place of a user's callback. Handles pass as Words, whose lower half comes
// first in memory, so that one type serves the ABIs whose handles are ints.
namespace limpid::front::adapters {

template <const Dialect& kDialect>
struct Adapters {
  static constexpr bool kIsFortran = &kDialect == &fortran_dialect;

  // C passes a value where Fortran passes its address, and returns the code that Fortran stores.
  template <class T>
  static auto Pass(T& value) {
    if constexpr (kIsFortran) {
      return &value;
    } else {
      return value;
    }
  }

  template <class... Arguments>
  static int Run(const void* function, Arguments... arguments) {
    int code = MPI_SUCCESS;
    if constexpr (kIsFortran) {
      As<void (*)(Arguments..., int*)>(WordOf(function))(arguments..., &code);
    } else {
      code = As<int (*)(Arguments...)>(WordOf(function))(arguments...);
    }
    return static_cast<int>(kDialect[ValueClass::kErrorCode].ToCore(code));
  }

  template <class T>
  static Word Out(ValueClass value_class, T value) {
    return kDialect[value_class].FromCore(WordOf(value));
  }

  template <class Length>
  static void Reduce(void* in, void* inout, Length* length, MPI_Datatype* datatype) {
    Word type = Out(ValueClass::kDatatype, *datatype);
    As<void (*)(void*, void*, Length*, Word*)>(WordOf(foreign::adapted))(in, inout, length, &type);
  }

  template <class Handle, ValueClass kValueClass>
  static void HandleError(Handle* handle, int* code, ...) {
    Word owner = Out(kValueClass, *handle);
    auto its_code = static_cast<int>(Out(ValueClass::kErrorCode, *code));
    As<void (*)(Word*, int*, ...)>(WordOf(foreign::adapted))(&owner, &its_code);
    *code = static_cast<int>(kDialect[ValueClass::kErrorCode].ToCore(its_code));
  }

  // `Integer` is what the callback stores as the copy.
  template <class Handle, ValueClass kValueClass, class Integer>
  static int CopyAttribute(Handle handle, int keyval, void* state, void* value, void* copy,
                           int* flag) {
    Word owner = Out(kValueClass, handle);
    Word key = Out(ValueClass::kKeyval, keyval);
    Integer result = 0;
    const int code =
        Run(foreign::adapted, Pass(owner), Pass(key), Pass(state), Pass(value), &result, flag);
    *static_cast<Word*>(copy) = result;
    return code;
  }

  template <class Handle, ValueClass kValueClass>
  static int DeleteAttribute(Handle handle, int keyval, void* value, void* state) {
    Word owner = Out(kValueClass, handle);
    Word key = Out(ValueClass::kKeyval, keyval);
    return Run(foreign::adapted, Pass(owner), Pass(key), Pass(value), Pass(state));
  }

  // In Fortran, a generalized request's state is the address of the user's variable.
  static int QueryRequest(void* state, MPI_Status* status) {
    std::array<int, MPI_F_STATUS_SIZE> its_status{};
    Statuses::Write(kDialect, *status, its_status.data());
    const int code = Run(foreign::adapted, state, its_status.data());
    Statuses::Read(kDialect, its_status.data(), *status);
    return code;
  }

  static int FreeRequest(void* state) { return Run(foreign::adapted, state); }
  static int CancelRequest(void* state, int is_complete) {
    return Run(foreign::adapted, state, Pass(is_complete));
  }

  // The two directions need adapters of different addresses.
  template <class Length, bool kWrites>
  static int Convert(void* user, MPI_Datatype datatype, Length count, void* stored,
                     MPI_Offset position, void* state) {
    Word type = Out(ValueClass::kDatatype, datatype);
    return Run(foreign::adapted, user, Pass(type), Pass(count), stored, Pass(position),
               Pass(state));
  }

  static int Extent(MPI_Datatype datatype, MPI_Aint* extent, void* state) {
    Word type = Out(ValueClass::kDatatype, datatype);
    return Run(foreign::adapted, Pass(type), extent, Pass(state));
  }

  // The tool interface's callbacks differ only in the values of their safety.
  template <class... Arguments>
  static void Notify(Arguments... arguments) {
    const auto translated = []<class T>(T argument) {
      if constexpr (std::is_same_v<T, MPI_T_cb_safety>) {
        return Out(ValueClass::kCallbackSafety, argument);
      } else {
        return WordOf(argument);
      }
    };
    As<void (*)(decltype(WordOf(arguments))...)>(WordOf(foreign::adapted))(
        translated(arguments)...);
  }
};

using C = Adapters<c_dialect>;
using Fortran = Adapters<fortran_dialect>;

}  // namespace limpid::front::adapters
