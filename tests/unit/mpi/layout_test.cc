#include "mpi/datatype/layout.h"

#include <gtest/gtest.h>

#include <random>

#include "mpi/datatype/layout_description.h"

namespace limpid::mpi {
namespace {

std::shared_ptr<const Layout> RandomLayout(std::mt19937& random, int depth) {
  auto layout = std::make_shared<Layout>();
  const auto number = [&](Count low, Count high) {
    return low + static_cast<Count>(random() % (high - low + 1));
  };
  for (Count runs = number(1, 3); runs > 0; --runs) {
    if (depth == 0) {
      layout->AppendBytes(number(-9, 9), number(1, 3), number(-6, 6), number(1, 4));
    } else {
      layout->Append(number(-9, 9), number(1, 3), number(-20, 20), RandomLayout(random, depth - 1));
    }
  }
  return layout;
}

std::vector<Address> Walked(const Layout& layout, Count skip, Count length) {
  std::vector<Address> bytes;
  layout.Walk(1000, 2, 77, skip, length, [&](const Blocks& blocks) {
    for (Count i = 0; i < blocks.count * blocks.size; ++i)
      bytes.push_back(blocks.At(i / blocks.size) + i % blocks.size);
  });
  return bytes;
}

TEST(Layout, SeekingAndDescribingKeepTheBytes) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const auto layout = RandomLayout(random, round % 3);
    const Count size = 2 * layout->size();
    const std::vector<Address> all = Walked(*layout, 0, size);
    const auto skip = static_cast<Count>(random() % size);
    const auto length = static_cast<Count>(random() % (size - skip + 1));
    EXPECT_EQ(Walked(*layout, skip, length),
              std::vector(all.begin() + skip, all.begin() + skip + length));
    EXPECT_EQ(Walked(*ReadLayout(Describe(*layout)), 0, size), all);
  }
}

// Blocks that do not overlap, of every width that a plan knows.
std::shared_ptr<const Layout> RandomRecord(std::mt19937& random, int depth) {
  auto layout = std::make_shared<Layout>();
  for (auto runs = 1 + random() % (depth == 0 ? 40 : 3); runs > 0; --runs) {
    const Count offset = layout->bounds().high + static_cast<Count>(random() % 3);
    const auto count = static_cast<Count>(1 + random() % 3);
    if (depth == 0) {
      const auto size = static_cast<Count>(1 + random() % 70);
      layout->AppendBytes(offset, count, size + 1, size);
    } else {
      const auto child = RandomRecord(random, depth - 1);
      layout->Append(offset, count, child->bounds().high, child);
    }
  }
  return layout;
}

TEST(Layout, CopiesWhatItWalksWithOrWithoutAPlan) {
  std::mt19937 random(2);
  for (int round = 0; round < 120; ++round) {
    const auto layout = RandomRecord(random, round % 2);
    const auto count = static_cast<Count>(1 + random() % 20);
    const Count stride = layout->bounds().high;
    std::vector<std::byte> memory(count * stride);
    for (std::byte& byte : memory) byte = static_cast<std::byte>(1 + random() % 255);
    for (int use = 0; use < 8; ++use) {
      const auto skip = static_cast<Count>(use % 2 * random() % (count * layout->size()));
      const auto length = static_cast<Count>(1 + random() % (count * layout->size() - skip));
      std::vector<std::byte> expected;
      std::vector<std::byte> sparse(memory.size());
      layout->Walk(0, count, stride, skip, length, [&](const Blocks& blocks) {
        for (Count i = 0; i < blocks.count * blocks.size; ++i) {
          const Address place = blocks.At(i / blocks.size) + i % blocks.size;
          expected.push_back(sparse[place] = memory[place]);
        }
      });
      std::vector<std::byte> packed(length);
      std::vector<std::byte> unpacked(memory.size());
      using enum CopyPlan::Direction;
      layout->Copy(kPack, AddressOf(memory.data()), count, stride, skip, packed);
      layout->Copy(kUnpack, AddressOf(unpacked.data()), count, stride, skip, packed);
      ASSERT_TRUE(packed == expected && unpacked == sparse) << round << " " << use;
    }
  }
}

TEST(Layout, RegularBlocksTakeOneRun) {
  Layout layout;
  for (Count i = 0; i < 1000; ++i) layout.AppendBytes(24 * i, 1, 0, 8);
  EXPECT_EQ(layout.runs().size(), 1);
}

TEST(LayoutDescription, AMalformedOneIsRefused) {
  const std::vector<std::vector<Count>> descriptions = {{},
                                                        {1, 0, 1},
                                                        {1, 0, -1, 0, 4},
                                                        {1, 0, 1, 0, 0},
                                                        {1, 0, INT64_MAX, 9, 4},
                                                        {1, INT64_MAX, 1, 0, 4}};
  for (const std::vector<Count>& words : descriptions) {
    EXPECT_THROW(ReadLayout(std::as_bytes(std::span(words))), Failure);
  }
}

}  // namespace
}  // namespace limpid::mpi
