#include "btl/sm/small_blocks.h"

#include <bit>

namespace limpid::btl::sm {
namespace {

size_t ChunkSizeFor(size_t block) { return std::max<size_t>(block, 64 << 10); }

}  // namespace

SmallBlocks::Name SmallBlocks::Allocate(size_t size) {
  size = std::bit_ceil(std::max(size, 2 * kCacheLine));
  std::vector<Name>& spare = free_[size];
  if (spare.empty()) {
    const uint64_t chunk = node_.Allocate(ChunkSizeFor(size));
    for (size_t end = ChunkSizeFor(size); end != 0; end -= size)
      spare.push_back({chunk, static_cast<uint32_t>(end - size), static_cast<uint32_t>(size)});
  }
  const Name name = spare.back();
  std::memset(Find(name), 0, size);
  spare.pop_back();
  return name;
}

std::byte* SmallBlocks::Find(const Name& name) {
  Mapping& chunk = chunks_[name.chunk];
  if (chunk.data() == nullptr) chunk = node_.Map(name.chunk, ChunkSizeFor(name.size));
  return chunk.data() + name.offset;
}

}  // namespace limpid::btl::sm
