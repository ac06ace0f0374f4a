#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <type_traits>

#include "base/slot_table.h"
#include "mpi/events/handles.h"
#include "mpi/object/object.h"

namespace limpid::mpi {

// A handle is a number within 31 bits, whatever its C type: a constant of the ABI, or an id from a
// SlotTable.
template <class To, class From>
To HandleCast(From handle) {
  if constexpr (std::is_pointer_v<From>) {
    return static_cast<To>(reinterpret_cast<uintptr_t>(handle));
  } else if constexpr (std::is_pointer_v<To>) {
    return reinterpret_cast<To>(static_cast<uintptr_t>(handle));
  } else {
    return static_cast<To>(handle);
  }
}

// The handles of one kind of object.
class HandleTable : Pinned {
 public:
  struct Kind {
    const char* noun;
    const char* null_name;
    uint32_t null_value;  // The ABI's predefined handles of the kind follow it.
    int error_class;
  };

  constexpr explicit HandleTable(Kind kind) : kind_(kind) {}

  Object* Find(uintptr_t handle) const {
    const uintptr_t index = handle - kind_.null_value;
    return index < predefined_.size() ? predefined_[index] : slots_.Find(handle);
  }

  // Raises the kind's error class, naming `argument`, unless the handle is valid.
  Object& Resolve(uintptr_t handle, const char* argument) const {
    Object* object = Find(handle);
    if (object == nullptr) RaiseInvalid(handle, argument);
    return *object;
  }

  void Predefine(uintptr_t handle, Object& object);
  void Undefine(uintptr_t handle);

  // Gives the user a handle to free. An object has the same one for as long as it has any.
  [[gnu::always_inline]] uint32_t Publish(Object& object) {
    if (object.predefined_) return object.handle_;
    if (object.handles_ == 0) {
      object.handle_ = slots_.Insert(&object);
      object.Retain();
      events::handle_given(object);
    }
    ++object.handles_;
    return object.handle_;
  }

  void Withdraw(Object& object) {
    if (object.predefined_ || --object.handles_ != 0) return;
    events::handle_freed(*this, object.handle_);
    slots_.Erase(object.handle_);
    object.Release();
  }

  static uint32_t HandleOf(const Object& object) { return object.handle_; }

  std::vector<Object*> Published() const { return slots_.All(); }

  // Withdraws every handle, predefined ones too.
  void Clear();

  const Kind& kind() const { return kind_; }

 private:
  [[noreturn]] void RaiseInvalid(uintptr_t handle, const char* argument) const;

  const Kind kind_;
  std::array<Object*, 256> predefined_{};
  SlotTable<Object> slots_;
};

// These take an Object with a type `Handle` and a static HandleTable `handles`.

template <class T>
T* Find(typename T::Handle handle) {
  return static_cast<T*>(T::handles.Find(HandleCast<uintptr_t>(handle)));
}

template <class T>
T& Resolve(typename T::Handle handle, const char* argument) {
  return static_cast<T&>(T::handles.Resolve(HandleCast<uintptr_t>(handle), argument));
}

template <class T>
void Predefine(typename T::Handle handle, T& object) {
  T::handles.Predefine(HandleCast<uintptr_t>(handle), object);
}

template <class T>
typename T::Handle Publish(T& object) {
  return HandleCast<typename T::Handle>(T::handles.Publish(object));
}

template <class T>
typename T::Handle HandleOf(const T& object) {
  return HandleCast<typename T::Handle>(HandleTable::HandleOf(object));
}

// Frees the user's handle to `object`, and sets it to null.
template <class T>
void Withdraw(T& object, typename T::Handle& handle) {
  T::handles.Withdraw(object);
  handle = HandleCast<typename T::Handle>(T::handles.kind().null_value);
}

}  // namespace limpid::mpi
