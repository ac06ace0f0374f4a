#include "check/rma/unsafe_memory.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include "base/descriptor.h"

namespace limpid::check::rma {
namespace {

TEST(UnsafeMemory, ARangeIsReadableUnlessAPageOfItIsProtectedOrGone) {
  const size_t page = PageSize();
  for (const size_t pages : {1, 2, 3, 300}) {
    void* const start = mmap(nullptr, pages * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const Bytes all = BytesAt(AddressOf(start), pages * page);
    const Bytes inner = all.subspan(page - 2, (pages - 1) * page + (pages == 1 ? 2 : 3 - page));
    for (const size_t bad : {size_t{0}, pages / 2, pages - 1}) {
      EXPECT_TRUE(IsReadable(all));
      mprotect(&all[bad * page], page, PROT_NONE);
      EXPECT_FALSE(IsReadable(inner)) << bad << " of " << pages;
      EXPECT_TRUE(bad == 0 || IsReadable(all.first(bad * page)));
      mprotect(&all[bad * page], page, PROT_READ);
    }
    munmap(start, all.size());
    EXPECT_FALSE(IsReadable(inner));
  }
}

}  // namespace
}  // namespace limpid::check::rma
