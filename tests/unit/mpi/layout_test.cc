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
