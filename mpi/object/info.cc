#include "mpi/object/info.h"

#include <algorithm>

namespace limpid::mpi {

constinit HandleTable Info::handles({"info object", "MPI_INFO_NULL", 304, MPI_ERR_INFO});

namespace {

// Info objects may be used before MPI_Init and after MPI_Finalize.
const struct Lifetime : Pinned {
  Lifetime() { Predefine(MPI_INFO_ENV, *Make<Info>()); }
  ~Lifetime() { Info::handles.Clear(); }
} lifetime;

}  // namespace

const std::string* KeyValues::Find(std::string_view key) const {
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  return found == entries_.end() ? nullptr : &found->value;
}

bool KeyValues::IsTrue(std::string_view key) const {
  const std::string* value = Find(key);
  return value != nullptr && Trim(*value) == "true";
}

void KeyValues::Set(std::string_view key, std::string_view value) {
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  if (found == entries_.end()) {
    entries_.push_back({std::string(key), std::string(value)});
  } else {
    found->value = value;
  }
}

bool KeyValues::Erase(std::string_view key) {
  return std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; }) != 0;
}

void KeyValues::Adopt(const KeyValues& hints) {
  for (Entry& entry : entries_) {
    if (entry.key == "mpi_memory_alloc_kinds") continue;
    if (const std::string* value = hints.Find(entry.key)) entry.value = *value;
  }
}

const Info& Info::Empty() {
  static const Info empty;
  return empty;
}

}  // namespace limpid::mpi
