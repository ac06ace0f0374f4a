#include "check/rma/use_map.h"

#include <gtest/gtest.h>

#include <random>

namespace limpid::check::rma {
namespace {

constexpr Address kBase = 0x10000 - 100;
constexpr size_t kSize = 14'000;

// A value stands for a number, and null for 0.
uint64_t NumberOf(const Uses* uses) { return uses == nullptr ? 0 : uses->entries[0].stores_before; }

UseMap::Value ValueOf(uint64_t number) {
  if (number == 0) return {};
  const auto uses = mpi::Make<Uses>();
  uses->entries.push_back({{}, number});
  return UseMap::Value(uses.get());
}

mpi::Blocks RandomBlocks(std::mt19937& random) {
  constexpr std::array<mpi::Count, 9> kSizes{1, 3, 4, 8, 16, 100, 256, 4096, 9000};
  const mpi::Count size = kSizes[random() % kSizes.size()];
  const auto stride = size + static_cast<mpi::Count>(random() % 2 == 0 ? size : random() % 300);
  const Address start = random() % (kSize - size);
  const auto most = static_cast<mpi::Count>(kSize - start - size) / stride + 1;
  return {kBase + start, 1 + static_cast<mpi::Count>(random() % most), stride, size};
}

void ExpectSame(const UseMap& map, const std::vector<uint64_t>& model) {
  std::vector<uint64_t> found(kSize);
  map.ForEachRun(
      kBase, kBase + kSize, [](const Uses&) { return true; },
      [&](const Uses& uses, Address start, Address end) {
        std::fill_n(&found[start - kBase], end - start, NumberOf(&uses));
      });
  ASSERT_EQ(found, model);
}

TEST(UseMap, ItHoldsWhatAnArrayWould) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    UseMap map;
    std::vector<uint64_t> model(kSize);
    for (int step = 0; step < 40; ++step) {
      const mpi::Blocks blocks = RandomBlocks(random);
      const uint64_t factor = random() % 3;
      const uint64_t term = random() % 4;
      const auto next = [&](uint64_t old) { return (old * factor + term) % 7; };
      map.Update(blocks, [&](const Uses* old, Address from) {
        EXPECT_EQ(NumberOf(map.At(from)), model[from - kBase]);
        return ValueOf(next(NumberOf(old)));
      });
      blocks.ForEach([&](Bytes range) {
        for (uint64_t& number : std::span(&model[AddressOf(range.data()) - kBase], range.size()))
          number = next(number);
      });
      ASSERT_NO_FATAL_FAILURE(ExpectSame(map, model)) << seed << " at " << step;
    }
    map.KeepOnly([](const Uses& uses) { return NumberOf(&uses) % 2 == 0; });
    for (uint64_t& number : model) number = number % 2 == 0 ? number : 0;
    map.Erase(kBase + 50, kBase + 5000);
    std::fill(&model[50], &model[5000], 0);
    ExpectSame(map, model);
    map.Erase(0, UINTPTR_MAX);
    EXPECT_EQ(map.memory(), 0U);
  }
}

}  // namespace
}  // namespace limpid::check::rma
