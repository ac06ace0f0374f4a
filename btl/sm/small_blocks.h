#pragma once

#include <map>
#include <vector>

#include "btl/sm/node.h"

namespace limpid::btl::sm {

// Shared memory for objects that come and go too often to pay for system calls. It comes from
// chunks that stay, and that each rank maps once.
class SmallBlocks : Pinned {
 public:
  // The same on all ranks of the host.
  struct Name {
    uint64_t chunk;  // 0 for none.
    uint32_t offset;
    uint32_t size;
  };

  explicit SmallBlocks(Node& node) : node_(node) {}

  // Zeroed, and aligned to two cache lines.
  Name Allocate(size_t size);
  // By the rank that allocated it, once no rank uses it.
  void Free(const Name& name) { free_[name.size].push_back(name); }
  std::byte* Find(const Name& name);

 private:
  Node& node_;
  std::map<uint64_t, Mapping> chunks_;
  std::map<size_t, std::vector<Name>> free_;  // By size.
};

}  // namespace limpid::btl::sm
