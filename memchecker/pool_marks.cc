#include "memchecker/pool_marks.h"

#include <valgrind/valgrind.h>

namespace limpid::memchecker {

void PoolCreated(const void* pool) { VALGRIND_CREATE_MEMPOOL(pool, kRedZone, /*is_zeroed=*/0); }
void PoolDestroyed(const void* pool) { VALGRIND_DESTROY_MEMPOOL(pool); }

void BlockAllocated(const void* pool, Bytes block) {
  VALGRIND_MEMPOOL_ALLOC(pool, block.data(), block.size());
}

void BlockReleased(const void* pool, const std::byte* block) { VALGRIND_MEMPOOL_FREE(pool, block); }

}  // namespace limpid::memchecker
