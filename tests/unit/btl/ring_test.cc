#include "btl/sm/ring.h"

#include <gtest/gtest.h>

#include <deque>
#include <random>
#include <vector>

namespace limpid::btl::sm {
namespace {

struct alignas(128) Memory {
  std::array<std::byte, 64 << 10> bytes{};
};

TEST(Ring, KeepsRandomRecordsWholeAndInOrder) {
  Memory memory;
  RingWriter writer(memory.bytes);
  RingReader reader(memory.bytes);
  std::mt19937 random(1);
  std::deque<std::vector<std::byte>> sent;
  int refusals = 0;
  for (int step = 0; step < 20'000; ++step) {
    if (random() % 100 < 55) {
      const size_t size = random() % (random() % 4 == 0 ? kMaxRecordSize + 1 : 100);
      std::byte* room = writer.Reserve(size);
      refusals += room == nullptr ? 1 : 0;
      if (room == nullptr) continue;
      CopyBytes(room, sent.emplace_back(size, static_cast<std::byte>(step)));
      writer.Commit(static_cast<Tag>(size), size);
    } else {
      const bool has_record = !sent.empty();
      EXPECT_EQ(has_record, reader.Read([&](Tag tag, ConstBytes record) {
        EXPECT_EQ(tag, static_cast<Tag>(record.size()));
        EXPECT_TRUE(std::ranges::equal(record, sent.front()));
        sent.pop_front();
      }));
    }
  }
  EXPECT_GT(refusals, 0);
  EXPECT_TRUE(reader.TakeWakeRequest());
}

TEST(Ring, OldPayloadNeverPassesForARecord) {
  Memory memory;
  RingWriter writer(memory.bytes);
  RingReader reader(memory.bytes);
  const auto ignore = [](Tag, ConstBytes) {};
  constexpr uint32_t kLinesPerLap = (sizeof memory.bytes - 128) / kCacheLine;
  // The second line of the first record holds the stamp that this line has in the next lap.
  const uint32_t forged = (kLinesPerLap + 1) | 1U << 31;
  std::memcpy(writer.Reserve(100) + kCacheLine - 8, &forged, sizeof forged);
  writer.Commit(0, 100);
  for (uint32_t line = 2; line <= kLinesPerLap; ++line) {
    ASSERT_TRUE(reader.Read(ignore));
    ASSERT_NE(writer.Reserve(0), nullptr);
    writer.Commit(0, 0);
  }
  EXPECT_TRUE(reader.Read(ignore));
  EXPECT_FALSE(reader.Read(ignore));
}

}  // namespace
}  // namespace limpid::btl::sm
