#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "mpi/object/error_handler.h"
#include "mpi/object/handles.h"

namespace limpid::mpi {

// C stores a pointer, and Fortran an integer. C sees Fortran's through a pointer to it.
class AttributeValue {
 public:
  AttributeValue(void* word, bool is_fortran)
      : word_(word), integer_(is_fortran ? std::make_shared<void*>(word) : nullptr) {}

  void* SeenFrom(bool fortran) const {
    return integer_ && !fortran ? static_cast<void*>(integer_.get()) : word_;
  }

 private:
  void* word_;
  std::shared_ptr<void*> integer_;
};

// An attribute key, with the user's callbacks.
class Keyval : public Object {
 public:
  using Handle = int;
  static HandleTable handles;

  explicit Keyval(ObjectKind kind) : kind_(kind) {}

  // Raises MPI_ERR_KEYVAL unless `keyval` is a key of the user's for `kind`.
  static Keyval& For(ObjectKind kind, int keyval);
  static void Free(ObjectKind kind, int& keyval);

  // Both return the callback's error code. `owner` is the handle of the attribute's object.
  virtual int Copy(uint32_t owner, const AttributeValue& value,
                   std::optional<AttributeValue>& copy) const = 0;
  virtual int Delete(uint32_t owner, const AttributeValue& value) const = 0;

 private:
  const ObjectKind kind_;
  bool freed_ = false;
};

template <class Owner>
class TypedKeyval final : public Keyval {
 public:
  using CopyFunction = int(Owner, int, void*, void*, void*, int*);
  using DeleteFunction = int(Owner, int, void*, void*);

  TypedKeyval(ObjectKind kind, CopyFunction* copy, DeleteFunction* erase, void* extra_state)
      : Keyval(kind), copy_(copy), delete_(erase), extra_state_(extra_state) {}

  int Copy(uint32_t owner, const AttributeValue& value,
           std::optional<AttributeValue>& copy) const override {
    constexpr uintptr_t kDuplicate = 1;  // MPI_COMM_DUP_FN and its kin; the null ones are 0.
    if (reinterpret_cast<uintptr_t>(copy_.get()) <= kDuplicate) {
      if (copy_) copy = value;
      return MPI_SUCCESS;
    }
    void* word = nullptr;
    int keep = 0;
    const int code = copy_(HandleCast<Owner>(owner), key(), extra_state_,
                           value.SeenFrom(is_fortran_), static_cast<void*>(&word), &keep);
    if (code == MPI_SUCCESS && keep != 0) copy.emplace(word, is_fortran_);
    return code;
  }

  int Delete(uint32_t owner, const AttributeValue& value) const override {
    if (!delete_) return MPI_SUCCESS;
    return delete_(HandleCast<Owner>(owner), key(), value.SeenFrom(is_fortran_), extra_state_);
  }

 private:
  int key() const { return HandleOf<Keyval>(*this); }

  UserCallback<CopyFunction> copy_;
  UserCallback<DeleteFunction> delete_;
  void* extra_state_;
  const bool is_fortran_ = IsFortranCall();
};

template <class Owner>
int CreateKeyval(ObjectKind kind, int (*copy)(Owner, int, void*, void*, void*, int*),
                 int (*erase)(Owner, int, void*, void*), void* extra_state) {
  return Publish<Keyval>(*Make<TypedKeyval<Owner>>(kind, copy, erase, extra_state));
}

// The attributes of one object. Callbacks run only in the calls below, never in the destructor. A
// callback's error is raised, and leaves its attribute in place.
class Attributes {
 public:
  Attributes(const Object& owner, ObjectKind kind) : owner_(owner), kind_(kind) {}

  std::optional<void*> Get(int keyval) const;
  void Set(int keyval, void* value);
  void Delete(int keyval);

  // In the reverse of the order in which they were set.
  void DeleteAll();

  // If a callback fails, `copy` ends up with no attributes.
  void CopyTo(Attributes& copy) const;

 private:
  struct Entry {
    Keyval* key;  // Each entry holds a handle, so that a freed key stays valid while it is in use.
    AttributeValue value;
  };

  std::optional<AttributeValue> ValueOf(const Keyval& key) const;
  void Add(Keyval& key, const AttributeValue& value);
  void Remove(Keyval& key);

  const Object& owner_;
  const ObjectKind kind_;
  std::vector<Entry> entries_;
};

// Gives a duplicate its handle, and copies of the original's attributes. It has neither on failure.
template <class T>
typename T::Handle PublishWithAttributes(T& duplicate, const Attributes& original) {
  const typename T::Handle handle = Publish(duplicate);
  try {
    original.CopyTo(duplicate.attributes);
  } catch (...) {
    T::handles.Withdraw(duplicate);
    throw;
  }
  return handle;
}

// Stores the result of a call such as MPI_Comm_get_attr.
inline void ReturnAttribute(std::optional<void*> found, void*& value, int& flag) {
  flag = found.has_value();
  if (found) value = *found;
}

}  // namespace limpid::mpi
