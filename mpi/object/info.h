#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mpi/object/handles.h"

namespace limpid::mpi {

// The value of the hint mpi_memory_alloc_kinds.
inline constexpr std::string_view kMemoryKinds = "mpi,system";

// Keys and values, in the order in which the keys were first set.
class KeyValues {
 public:
  struct Entry {
    std::string key;
    std::string value;
  };

  const std::vector<Entry>& entries() const { return entries_; }
  const std::string* Find(std::string_view key) const;
  bool IsTrue(std::string_view key) const;
  void Set(std::string_view key, std::string_view value);
  bool Erase(std::string_view key);

  // Takes from `hints` the values of the keys that this already has, and may change.
  void Adopt(const KeyValues& hints);

 private:
  std::vector<Entry> entries_;
};

class Info : public Object, public KeyValues {
 public:
  using Handle = MPI_Info;
  static HandleTable handles;

  Info() = default;
  explicit Info(const KeyValues& contents) : KeyValues(contents) {}

  // What MPI_INFO_NULL stands for where hints are optional.
  static const Info& Empty();
};

}  // namespace limpid::mpi
