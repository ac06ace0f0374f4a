#include "mpi/object/attributes.h"

#include <algorithm>

#include "mpi/object/error.h"

namespace limpid::mpi {

constinit HandleTable Keyval::handles({"attribute key", "MPI_KEYVAL_INVALID", MPI_KEYVAL_INVALID,
                                       MPI_ERR_KEYVAL});

Keyval& Keyval::For(ObjectKind kind, int keyval) {
  if ((keyval >= MPI_TAG_UB && keyval <= MPI_UNIVERSE_SIZE) ||
      (keyval >= MPI_WIN_BASE && keyval <= MPI_WIN_MODEL)) {
    RaiseArgument(MPI_ERR_KEYVAL, "keyval", "is a predefined key, which cannot be used here");
  }
  auto& key = Resolve<Keyval>(keyval, "keyval");
  if (key.kind_ != kind) {
    RaiseArgument(MPI_ERR_KEYVAL, "keyval", "was created for another kind of object");
  }
  return key;
}

void Keyval::Free(ObjectKind kind, int& keyval) {
  Keyval& key = For(kind, keyval);
  // Libraries free a key in each of its delete callbacks, while other attributes still use it.
  if (!std::exchange(key.freed_, true)) handles.Withdraw(key);
  keyval = MPI_KEYVAL_INVALID;
}

std::optional<void*> Attributes::Get(int keyval) const {
  const std::optional<AttributeValue> value = ValueOf(Keyval::For(kind_, keyval));
  return value ? std::optional(value->SeenFrom(IsFortranCall())) : std::nullopt;
}

void Attributes::Set(int keyval, void* value) {
  const Ref key(&Keyval::For(kind_, keyval));
  Remove(*key);
  Add(*key, {value, IsFortranCall()});
}

void Attributes::Delete(int keyval) { Remove(Keyval::For(kind_, keyval)); }

void Attributes::DeleteAll() {
  while (!entries_.empty()) Remove(*entries_.back().key);
}

void Attributes::CopyTo(Attributes& copy) const {
  std::vector<Ref<Keyval>> keys;  // The callbacks may change our entries.
  keys.reserve(entries_.size());
  for (const Entry& entry : entries_) keys.emplace_back(entry.key);
  for (const Ref<Keyval>& key : keys) {
    const std::optional<AttributeValue> value = ValueOf(*key);
    if (!value) continue;
    std::optional<AttributeValue> new_value;
    const int code = key->Copy(HandleTable::HandleOf(owner_), *value, new_value);
    if (code != MPI_SUCCESS) {
      copy.DeleteAll();
      Raise(code, "an attribute's copy callback returned ", code);
    }
    if (new_value) copy.Add(*key, *new_value);
  }
}

std::optional<AttributeValue> Attributes::ValueOf(const Keyval& key) const {
  const auto found = std::ranges::find(entries_, &key, &Entry::key);
  if (found == entries_.end()) return std::nullopt;
  return found->value;
}

void Attributes::Add(Keyval& key, const AttributeValue& value) {
  Publish(key);
  entries_.push_back({&key, value});
}

void Attributes::Remove(Keyval& key) {
  const auto found = std::ranges::find(entries_, &key, &Entry::key);
  if (found == entries_.end()) return;
  // It leaves before the callback, which may delete attributes itself.
  const Entry entry = std::move(*found);
  const size_t position = found - entries_.begin();
  entries_.erase(found);
  const int code = key.Delete(HandleTable::HandleOf(owner_), entry.value);
  if (code != MPI_SUCCESS) {
    entries_.insert(entries_.begin() + static_cast<ptrdiff_t>(std::min(position, entries_.size())),
                    entry);
    Raise(code, "an attribute's delete callback returned ", code);
  }
  Keyval::handles.Withdraw(key);
}

}  // namespace limpid::mpi
