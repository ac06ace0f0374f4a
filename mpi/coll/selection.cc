#include "mpi/coll/selection.h"

#include <algorithm>
#include <array>
#include <bit>

namespace limpid::mpi::coll {
namespace {

constexpr size_t kKiB = 1024;
constexpr size_t kAnySize = SIZE_MAX;

enum Need : uint8_t {
  kNothing = 0,
  kHosts = 1,  // Several, and several ranks on some.
  kCommutative = 2,
  kDivisible = 4,   // A reduction that may be applied to parts of the data.
  kSameResult = 8,  // Reducing within the hosts first must not change a bit.
};

struct Row {
  Operation operation;
  Algorithm algorithm;
  size_t least_bytes = 0;
  size_t most_bytes = kAnySize;
  int least_ranks = 1;
  int needs = kNothing;
};

using enum Operation;
using enum Algorithm;

// The first row that fits is taken. The last of each operation always does.
constexpr auto kTable = std::to_array<Row>({
    {kBarrier, kTwoLevels, 0, kAnySize, 1, kHosts},
    {kBarrier, kDissemination},
    {kBroadcast, kTwoLevels, 0, kAnySize, 1, kHosts},
    {kBroadcast, kPipeline, 512 * kKiB, kAnySize, 4},
    {kBroadcast, kBinomialTree},
    {kReduce, kTwoLevels, 0, kAnySize, 1, kHosts | kCommutative | kSameResult},
    {kReduce, kHalving, 128 * kKiB, kAnySize, 3, kCommutative | kDivisible},
    {kReduce, kBinomialTree},
    {kAllreduce, kTwoLevels, 0, kAnySize, 1, kHosts | kCommutative | kSameResult},
    // Among fewer ranks it moves no less, in twice the steps, and only halves the arithmetic.
    {kAllreduce, kHalving, 32 * kKiB, kAnySize, 4, kDivisible},
    {kAllreduce, kHalving, 256 * kKiB, kAnySize, 1, kDivisible},
    {kAllreduce, kDoubling},
    {kReduceScatter, kHalving, 0, kAnySize, 2, kCommutative | kDivisible},
    {kReduceScatter, kBinomialTree},
    // Past these sizes, copying a block at each hop costs more than the saved messages.
    {kGatherOrScatter, kBinomialTree, 0, 4 * kKiB, 4},
    {kGatherOrScatter, kDirect},
    {kAlltoall, kBruck, 0, 256, 5},
    {kAlltoall, kDirect},
});

constexpr auto kFirstRows = [] {
  std::array<uint8_t, static_cast<size_t>(kAlltoall) + 1> first{};
  for (size_t row = kTable.size(); row-- > 0;)
    first[static_cast<size_t>(kTable[row].operation)] = row;
  return first;
}();

bool HostsKeepResult(Operation operation, const Steps& steps, int root) {
  const int block = steps.hosts()->block;
  return steps.is_exact ||
         (block != 0 && root % block == 0 &&
          (operation != kAllreduce || std::has_single_bit(static_cast<unsigned>(steps.size()))));
}

}  // namespace

Algorithm Select(Operation operation, size_t bytes, const Steps& steps, int root) {
  const int has = (steps.hosts() != nullptr && HostsKeepResult(operation, steps, root) ? kSameResult
                                                                                       : kNothing) |
                  (steps.hosts() != nullptr ? kHosts : kNothing) |
                  (steps.is_commutative ? kCommutative : kNothing) |
                  (steps.granularity != 0 ? kDivisible : kNothing);
  const auto fits = [&](const Row& row) {
    return bytes >= row.least_bytes && bytes <= row.most_bytes && steps.size() >= row.least_ranks &&
           (row.needs & ~has) == 0;
  };
  const Row* row = &kTable[kFirstRows[static_cast<size_t>(operation)]];
  while (!fits(*row)) ++row;
  return row->algorithm;
}

}  // namespace limpid::mpi::coll
