#pragma once

#include "base/bytes.h"

// Tells Memcheck about a pool, so that it treats the pool's blocks as it does malloc's. `pool` is
// any address that identifies it. Call these only if Tracking().
namespace limpid::memchecker {

inline constexpr size_t kRedZone = 32;

void PoolCreated(const void* pool);
void PoolDestroyed(const void* pool);

// The pool must own kRedZone bytes on each side of `block`.
void BlockAllocated(const void* pool, Bytes block);
void BlockReleased(const void* pool, const std::byte* block);

}  // namespace limpid::memchecker
