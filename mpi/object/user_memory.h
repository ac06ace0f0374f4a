#pragma once

#include <cstdlib>
#include <memory>

#include "mpi/object/info.h"

namespace limpid::mpi {

struct FreeBlock {
  void operator()(void* block) const { std::free(block); }
};
using HeapBlock = std::unique_ptr<void, FreeBlock>;

// A power of two: a cache line, or the hint mpi_minimum_memory_alignment if that is more.
size_t WantedAlignment(const KeyValues& hints);

// Uninitialized memory from malloc, so that Valgrind watches it as any other block.
HeapBlock AllocateForUser(size_t size, const KeyValues& hints);

}  // namespace limpid::mpi
