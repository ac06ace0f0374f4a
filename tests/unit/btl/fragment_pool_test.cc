#include "btl/fragment_pool.h"

#include <gtest/gtest.h>

#include "btl/transport.h"
#include "memchecker/shadow.h"

// Runs under Valgrind.
namespace limpid::btl {
namespace {

TEST(FragmentPool, AFragmentIsAddressableForExactlyItsLengthAndLife) {
  ASSERT_TRUE(memchecker::Tracking());
  FragmentPool pool;
  for (const size_t size : {size_t{1}, size_t{256}, size_t{300}, kMaxRecordSize}) {
    std::byte* data = nullptr;
    {
      const Fragment fragment(pool, size);
      data = fragment.data();
      EXPECT_EQ(memchecker::AddressablePrefix({data, size + 1}), size);
      EXPECT_FALSE(memchecker::IsAddressable({data - 1, 1}));
      EXPECT_FALSE(memchecker::IsDefined({data, 1}));
      *data = std::byte{1};
    }
    EXPECT_EQ(memchecker::AddressablePrefix({data, size}), 0);
  }
}

}  // namespace
}  // namespace limpid::btl
