#include "mpi/object/user_memory.h"

#include <algorithm>
#include <bit>

#include "base/bytes.h"
#include "mpi/object/error.h"

namespace limpid::mpi {

size_t WantedAlignment(const KeyValues& hints) {
  const std::string* hint = hints.Find("mpi_minimum_memory_alignment");
  if (hint == nullptr) return kCacheLine;
  const int64_t alignment = ParseInteger(Trim(*hint)).value_or(0);
  if (alignment <= 0 || !std::has_single_bit(static_cast<uint64_t>(alignment))) {
    Raise(MPI_ERR_INFO_VALUE, "mpi_minimum_memory_alignment is '", *hint, "', not a power of two");
  }
  return std::max<size_t>(alignment, kCacheLine);
}

HeapBlock AllocateForUser(size_t size, const KeyValues& hints) {
  void* block = nullptr;
  if (posix_memalign(&block, WantedAlignment(hints), size) != 0) {
    Raise(MPI_ERR_NO_MEM, "cannot allocate ", size, " bytes");
  }
  return HeapBlock(block);
}

}  // namespace limpid::mpi
