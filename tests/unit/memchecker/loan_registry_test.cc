#include "memchecker/loan_registry.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <random>

namespace limpid::memchecker {
namespace {

struct Lent {
  // The registry only compares a loan's address.
  Loan* name() { return reinterpret_cast<Loan*>(this); }
  bool Meets(ConstBytes other) const {
    return range.begin() < other.end() && other.begin() < range.end();
  }

  ConstBytes range;
  bool writes = false;
  Registration registration;
};

TEST(Registration, ItFindsALoanExactlyIfOneSharesAByte) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    const auto random_range = [&]() -> ConstBytes {
      const size_t longest = size_t{1} << (random() % 50 == 0 ? 16 : random() % 8);
      return BytesAt(1 + random() % 200'000, 1 + random() % longest);
    };
    std::list<Lent> all;
    for (int step = 0; step < 2000; ++step) {
      if (step % 700 == 0) all.remove_if([&](const Lent&) { return random() % 4 != 0; });
      Lent& added = all.emplace_back();
      added.range = random_range();
      added.writes = random() % 2 == 0;
      added.registration.Add(added.range, *added.name(), added.writes);

      const ConstBytes range = random_range();
      for (const bool writes : {false, true}) {
        const Loan* found =
            writes ? Registration::FindWriter(range) : Registration::FindReader(range);
        const auto fits = [&](Lent& one) {
          return one.writes == writes && one.Meets(range) &&
                 (found == nullptr || found == one.name());
        };
        ASSERT_EQ(std::ranges::any_of(all, fits), found != nullptr) << seed << " at " << step;
      }
    }
    EXPECT_TRUE(Registration::Exists());
    all.clear();
    EXPECT_FALSE(Registration::Exists());
  }
}

}  // namespace
}  // namespace limpid::memchecker
