#include "btl/fragment_pool.h"

#include "base/error.h"
#include "btl/transport.h"
#include "memchecker/pool_marks.h"
#include "memchecker/shadow.h"

namespace limpid::btl {
namespace {

constexpr size_t kSmallFragment = 256;
constexpr size_t kBlocksPerSlab = 8;

}  // namespace

Fragment::Fragment(FragmentPool& pool, size_t size) : pool_(&pool), bytes_(pool.Allocate(size)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): a block that was allocated has a size class.
Fragment::~Fragment() {
  if (pool_ != nullptr) pool_->Release(bytes_);
}

FragmentPool::FragmentPool()
    : classes_{{{kSmallFragment, {}}, {kMaxFragmentSize, {}}, {kMaxRecordSize, {}}}} {
  if (memchecker::Tracking()) memchecker::PoolCreated(this);
}

FragmentPool::~FragmentPool() {
  if (!memchecker::Tracking()) return;
  ReportLeaks();
  memchecker::PoolDestroyed(this);
}

FragmentPool::SizeClass& FragmentPool::ClassFor(size_t size) {
  for (SizeClass& size_class : classes_) {
    if (size <= size_class.capacity) return size_class;
  }
  Fail("a fragment of ", size, " bytes is over the limit of ", kMaxRecordSize);
}

Bytes FragmentPool::Allocate(size_t size) {
  SizeClass& size_class = ClassFor(size);
  if (size_class.free.empty()) Grow(size_class);
  const Bytes block(size_class.free.back(), size);
  size_class.free.pop_back();
  if (memchecker::Tracking()) MarkAllocated(block);
  return block;
}

void FragmentPool::Release(Bytes block) {
  if (memchecker::Tracking()) block = MarkReleased(block);
  if (block.data() != nullptr) ClassFor(block.size()).free.push_back(block.data());
}

void FragmentPool::Grow(SizeClass& size_class) {
  const size_t prefix = memchecker::Tracking() ? kPrefix : 0;
  const size_t stride = prefix + size_class.capacity + (prefix == 0 ? 0 : memchecker::kRedZone);
  const Bytes slab = slabs_.emplace_back(kBlocksPerSlab * stride).bytes();
  for (size_t offset = prefix; offset < slab.size(); offset += stride) {
    if (memchecker::Tracking()) MarkNew(slab.subspan(offset, size_class.capacity));
    size_class.free.push_back(slab.data() + offset);
  }
}

}  // namespace limpid::btl
