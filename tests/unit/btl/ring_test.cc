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

using Habit = RingWriter::Habit;

void Ignore(Tag /*tag*/, ConstBytes /*record*/) {}

// The reader falls behind and catches up in turns.
void SendRandomRecords(Habit habit) {
  Memory memory;
  RingWriter writer(memory.bytes, habit);
  RingReader reader(memory.bytes);
  std::mt19937 random(1);
  std::deque<std::vector<std::byte>> sent;
  int refusals = 0;
  for (int step = 0; step < 100'000; ++step) {
    if (random() % 100 < (step / 1000 % 2 == 0 ? 60 : 35)) {
      const size_t size = random() % (random() % 16 == 0 ? kMaxRecordSize + 1 : 600);
      const size_t reserved = std::min(size << step % 2, kMaxRecordSize);
      std::byte* room = writer.Reserve(reserved);
      refusals += room == nullptr ? 1 : 0;
      EXPECT_TRUE(room != nullptr || !sent.empty());
      if (room == nullptr) continue;
      CopyBytes(room, sent.emplace_back(size, static_cast<std::byte>(step)));
      writer.Commit(static_cast<Tag>(size), size, reserved);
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
}

TEST(Ring, KeepsRandomRecordsWholeAndInOrder) {
  SendRandomRecords(Habit::kSpreadOut);
  SendRandomRecords(Habit::kStaySmall);
}

TEST(Ring, StaysInItsFirstPageUnlessTheReaderFallsBehind) {
  Memory memory;
  RingWriter writer(memory.bytes, Habit::kStaySmall);
  RingReader reader(memory.bytes);
  constexpr size_t kSize = 256 - 8;
  const auto send_in_step = [&](int records) {
    int outside = 0;
    for (int i = 0; i < records; ++i) {
      outside += writer.Reserve(kSize) - memory.bytes.data() < ptrdiff_t{4096} ? 0 : 1;
      writer.Commit(0, kSize, kSize);
      EXPECT_TRUE(reader.Read(Ignore));
    }
    return outside;
  };
  EXPECT_EQ(send_in_step(1000), 0);
  EXPECT_FALSE(reader.TakeWakeRequest());
  int unread = 0;
  for (; writer.Reserve(kSize) != nullptr; ++unread) writer.Commit(0, kSize, kSize);
  EXPECT_GT(unread, 250);
  while (reader.Read(Ignore)) --unread;
  EXPECT_EQ(unread, 0);
  EXPECT_TRUE(reader.TakeWakeRequest());
  send_in_step(20);
  EXPECT_EQ(send_in_step(1000), 0);
}

TEST(Ring, OldPayloadNeverPassesForARecord) {
  Memory memory;
  RingWriter writer(memory.bytes, Habit::kStaySmall);
  RingReader reader(memory.bytes);
  constexpr uint32_t kLinesPerLap = (RingEnd::kSmallLoop - 128) / kCacheLine;
  // The second line of the first record holds the stamp that this line has in the next lap.
  const uint32_t forged = (kLinesPerLap + 1) | 1U << 31;
  std::memcpy(writer.Reserve(100) + kCacheLine - 8, &forged, sizeof forged);
  writer.Commit(0, 100, 100);
  for (uint32_t line = 2; line <= kLinesPerLap; ++line) {
    ASSERT_TRUE(reader.Read(Ignore));
    ASSERT_NE(writer.Reserve(0), nullptr);
    writer.Commit(0, 0, 0);
  }
  EXPECT_TRUE(reader.Read(Ignore));
  EXPECT_FALSE(reader.Read(Ignore));
}

}  // namespace
}  // namespace limpid::btl::sm
