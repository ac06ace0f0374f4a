#pragma once

#include <cstdint>
#include <utility>

#include "base/build.h"
#include "base/pinned.h"

namespace limpid::mpi {

// Anything that a handle can name. It lives while a handle or a Ref refers to it, so a user may
// free what a pending operation still needs. The library lock guards the counts.
class Object : Pinned {
 public:
  virtual ~Object() = default;

  void Retain() const { ++references_; }
  void Release() const {
    if (--references_ == 0) const_cast<Object*>(this)->Dispose();
  }

  bool is_predefined() const { return predefined_; }

  // Whether the user holds exactly one handle, and so is about to give up the last.
  bool has_one_handle() const { return handles_ == 1; }

  // Opaque: the listeners to `handle_given` keep it.
  [[no_unique_address]] CheckedOnly<uint32_t> event_mark;

 protected:
  // When nothing refers to it any more.
  virtual void Dispose() { delete this; }

 private:
  friend class HandleTable;

  mutable int64_t references_ = 0;
  int64_t handles_ = 0;
  uint32_t handle_ = 0;
  bool predefined_ = false;
};

template <class T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T* object) : object_(object) {
    if (object_ != nullptr) object_->Retain();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->Release();
  }

  bool operator==(const Ref&) const = default;

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> Make(Arguments&&... arguments) {
  return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace limpid::mpi
