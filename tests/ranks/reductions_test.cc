#include <algorithm>
#include <array>
#include <complex>
#include <string_view>

#include "tests/ranks/support.h"

namespace limpid::test {
namespace {

// The sum of Numbers(count, r) over the ranks below `end`.
Ints SumBelow(int count, int end) {
  Ints sum(count);
  for (int rank = 0; rank < end; ++rank)
    std::ranges::transform(sum, Numbers(count, rank), sum.begin(), std::plus());
  return sum;
}

template <class T, class Value, class Combine>
void ExpectReduction(MPI_Datatype type, MPI_Op op, Value value_of, Combine combine) {
  constexpr int kCount = 37;
  std::array<T, kCount> mine{};
  std::array<T, kCount> expected{};
  for (int i = 0; i < kCount; ++i) {
    mine[i] = static_cast<T>(value_of(Rank(), i));
    expected[i] = static_cast<T>(value_of(0, i));
    for (int rank = 1; rank < Size(); ++rank) {
      expected[i] = static_cast<T>(combine(expected[i], static_cast<T>(value_of(rank, i))));
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, mine.data(), kCount, type, op, MPI_COMM_WORLD);
  EXPECT_TRUE(mine == expected) << "datatype " << MPI_Type_toint(type) << ", op "
                                << MPI_Op_toint(op);
}

int Small(int rank, int i) { return (rank * 3 + i) % 5 - 2; }
int Truth(int rank, int i) { return (i >> rank % 5) & 1; }

template <class T>
void ExpectArithmetic(MPI_Datatype type) {
  ExpectReduction<T>(type, MPI_SUM, Small, std::plus());
  ExpectReduction<T>(
      type, MPI_PROD, [](int rank, int i) { return 1 + Truth(rank, i); }, std::multiplies());
}

template <class T>
void ExpectOrdered(MPI_Datatype type) {
  ExpectArithmetic<T>(type);
  ExpectReduction<T>(type, MPI_MIN, Small, [](T a, T b) { return std::min(a, b); });
  ExpectReduction<T>(type, MPI_MAX, Small, [](T a, T b) { return std::max(a, b); });
}

template <class T>
void ExpectLogical(MPI_Datatype type) {
  ExpectReduction<T>(type, MPI_LAND, Small, std::logical_and());
  ExpectReduction<T>(type, MPI_LOR, Truth, std::logical_or());
  ExpectReduction<T>(type, MPI_LXOR, Small, [](T a, T b) { return !a != !b; });
}

template <class T>
void ExpectInteger(MPI_Datatype type) {
  constexpr auto kWithoutLogic =
      std::to_array<std::string_view>({"MPI_INTEGER", "MPI_AINT", "MPI_COUNT", "MPI_OFFSET"});
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  MPI_Type_get_name(type, name.data(), &length);
  ExpectOrdered<T>(type);
  if (std::ranges::none_of(kWithoutLogic, [&](auto start) {
        return std::string_view(name.data()).starts_with(start);
      }))
    ExpectLogical<T>(type);
  ExpectReduction<T>(type, MPI_BAND, Small, std::bit_and());
  ExpectReduction<T>(type, MPI_BOR, Small, std::bit_or());
  ExpectReduction<T>(type, MPI_BXOR, Small, std::bit_xor());
}

TEST(Reductions, PredefinedOperations) {
  for (MPI_Datatype type : {MPI_SIGNED_CHAR, MPI_INT8_T, MPI_INTEGER1}) ExpectInteger<int8_t>(type);
  for (MPI_Datatype type : {MPI_UNSIGNED_CHAR, MPI_UINT8_T}) ExpectInteger<uint8_t>(type);
  for (MPI_Datatype type : {MPI_SHORT, MPI_INT16_T, MPI_INTEGER2}) ExpectInteger<int16_t>(type);
  for (MPI_Datatype type : {MPI_UNSIGNED_SHORT, MPI_UINT16_T}) ExpectInteger<uint16_t>(type);
  for (MPI_Datatype type : {MPI_INT, MPI_INT32_T, MPI_INTEGER}) ExpectInteger<int32_t>(type);
  for (MPI_Datatype type : {MPI_UNSIGNED, MPI_UINT32_T}) ExpectInteger<uint32_t>(type);
  for (MPI_Datatype type : {MPI_LONG, MPI_LONG_LONG, MPI_AINT, MPI_COUNT, MPI_OFFSET})
    ExpectInteger<int64_t>(type);
  for (MPI_Datatype type : {MPI_UNSIGNED_LONG, MPI_UINT64_T}) ExpectInteger<uint64_t>(type);
  for (MPI_Datatype type : {MPI_FLOAT, MPI_REAL}) ExpectOrdered<float>(type);
  for (MPI_Datatype type : {MPI_DOUBLE, MPI_DOUBLE_PRECISION}) ExpectOrdered<double>(type);
  ExpectOrdered<long double>(MPI_LONG_DOUBLE);
  ExpectLogical<bool>(MPI_C_BOOL);
  ExpectReduction<uint8_t>(MPI_BYTE, MPI_BXOR, Small, std::bit_xor());
}

template <class Real>
void ExpectComplex(MPI_Datatype type) {
  const auto value = [](int rank, int i) {
    return std::complex<Real>(Small(rank, i), Truth(rank, i));
  };
  ExpectReduction<std::complex<Real>>(type, MPI_SUM, value, std::plus());
  ExpectReduction<std::complex<Real>>(type, MPI_PROD, value, std::multiplies());
}

TEST(Reductions, Complex) {
  ExpectComplex<float>(MPI_C_FLOAT_COMPLEX);
  ExpectComplex<double>(MPI_DOUBLE_COMPLEX);
  ExpectComplex<long double>(MPI_CXX_LONG_DOUBLE_COMPLEX);
}

template <class Value, class Index = int>
void ExpectLocation(MPI_Datatype type) {
  struct Pair {
    bool operator==(const Pair&) const = default;
    Value value;
    Index index;
  };
  const auto pair = [](int rank, int i) {
    return Pair{static_cast<Value>(Small(rank, i)), static_cast<Index>(rank)};
  };
  ExpectReduction<Pair>(type, MPI_MAXLOC, pair,
                        [](Pair a, Pair b) { return b.value > a.value ? b : a; });
  ExpectReduction<Pair>(type, MPI_MINLOC, pair,
                        [](Pair a, Pair b) { return b.value < a.value ? b : a; });
}

TEST(Reductions, LocationsPreferTheLowestIndex) {
  ExpectLocation<short>(MPI_SHORT_INT);
  ExpectLocation<int>(MPI_2INT);
  ExpectLocation<long>(MPI_LONG_INT);
  ExpectLocation<float>(MPI_FLOAT_INT);
  ExpectLocation<double>(MPI_DOUBLE_INT);
  ExpectLocation<long double>(MPI_LONG_DOUBLE_INT);
  ExpectLocation<double, double>(MPI_2DOUBLE_PRECISION);
}

TEST(Reductions, AllSizesInPlaceOrNot) {
  for (const int count : {0, 1, 8191, 8193, 20'001}) {
    for (const bool in_place : {false, true}) {
      const Ints mine = Numbers(count, Rank());
      const void* source = in_place ? MPI_IN_PLACE : static_cast<const void*>(mine.data());
      const auto expect = [&](auto reduce, int ranks) {
        Ints result = in_place ? mine : Ints(count);
        reduce(source, result.data(), count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        EXPECT_TRUE(ranks == 0 || result == SumBelow(count, ranks)) << count;
      };
      expect(MPI_Allreduce, Size());
      expect(MPI_Scan, Rank() + 1);
      expect(MPI_Exscan, Rank());
      Ints result = mine;
      const int root = Size() / 2;
      MPI_Reduce(Rank() == root ? source : mine.data(), result.data(), count, MPI_INT, MPI_SUM,
                 root, MPI_COMM_WORLD);
      EXPECT_EQ(result, Rank() == root ? SumBelow(count, Size()) : mine);
    }
  }
}

TEST(Reductions, ReduceScatter) {
  Ints counts(Size());
  std::iota(counts.begin(), counts.end(), 0);
  const int total = Size() * (Size() - 1) / 2;
  Ints result(Rank());
  MPI_Reduce_scatter(Numbers(total, Rank()).data(), result.data(), counts.data(), MPI_INT, MPI_SUM,
                     MPI_COMM_WORLD);
  for (int i = 0; i < Rank(); ++i)
    EXPECT_EQ(result[i], SumBelow(total, Size())[Rank() * (Rank() - 1) / 2 + i]);

  constexpr int kBlock = 3000;
  Ints data = Numbers(kBlock * Size(), Rank());
  MPI_Reduce_scatter_block(MPI_IN_PLACE, data.data(), kBlock, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  const Ints sum = SumBelow(kBlock * Size(), Size());
  EXPECT_TRUE(std::equal(data.begin(), data.begin() + kBlock,
                         sum.begin() + static_cast<ptrdiff_t>(kBlock) * Rank()));
}

// A span of ranks. Joining two fails unless they are adjacent and in order.
struct Span {
  bool operator==(const Span&) const = default;
  int first;
  int unused;
  int last;
};

template <class Length>
void Join(void* in, void* inout, Length* length, MPI_Datatype* /*type*/) {
  const auto* left = static_cast<Span*>(in);
  auto* right = static_cast<Span*>(inout);
  for (Length i = 0; i < *length; ++i)
    right[i].first = left[i].last + 1 == right[i].first ? left[i].first : -99;
}

TEST(Reductions, UserOperationsSeeRanksInOrder) {
  const Committed with_gap(Strided(2, 2));
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(3, MPI_INT, &whole);
  const Committed without_gap(whole);
  std::array<MPI_Op, 2> ops{};
  MPI_Op_create(Join<int>, 0, ops.data());
  MPI_Op_create_c(Join<MPI_Count>, 0, &ops[1]);
  for (MPI_Op& op : ops) {
    for (MPI_Datatype type : {MPI_Datatype{with_gap}, MPI_Datatype{without_gap}}) {
      constexpr int kCount = 3000;
      const std::vector<Span> mine(kCount, {Rank(), 0, Rank()});
      std::vector<Span> result(kCount);
      MPI_Allreduce(mine.data(), result.data(), kCount, type, op, MPI_COMM_WORLD);
      EXPECT_EQ(result.back(), (Span{0, 0, Size() - 1}));
      MPI_Scan(mine.data(), result.data(), kCount, type, op, MPI_COMM_WORLD);
      EXPECT_EQ(result.back(), (Span{0, 0, Rank()}));
      MPI_Exscan(mine.data(), result.data(), kCount, type, op, MPI_COMM_WORLD);
      EXPECT_EQ(result.back(), (Span{0, 0, std::max(0, Rank() - 1)}));
      MPI_Reduce(mine.data(), result.data(), kCount, type, op, Size() / 2, MPI_COMM_WORLD);
      EXPECT_TRUE(Rank() != Size() / 2 || result.back() == (Span{0, 0, Size() - 1}));
      Span right{Rank() + 1, 0, 50};
      MPI_Reduce_local(mine.data(), &right, 1, type, op);
      EXPECT_EQ(right, (Span{Rank(), 0, 50}));
    }
    int commutes = 1;
    MPI_Op_commutative(op, &commutes);
    EXPECT_FALSE(commutes);
    MPI_Op_free(&op);
  }
}

// The grouping is part of the contract: results must not change with the build or the count.
TEST(Reductions, FloatingPointSumsHaveAFixedOrder) {
  const auto value = [](int rank) {
    return rank % 2 == 0 ? 1e16 / (rank + 3) : 1.0 / 3 - 1e16 / (rank + 2);
  };
  std::vector<double> level;
  int extra = Size();
  while ((extra & (extra - 1)) != 0) extra &= extra - 1;
  extra = Size() - extra;
  for (int rank = 0; rank < Size(); ++rank) {
    if (rank < 2 * extra && rank % 2 == 1) {
      level.back() += value(rank);
    } else {
      level.push_back(value(rank));
    }
  }
  for (size_t step = 1; step < level.size(); step *= 2) {
    for (size_t i = 0; i < level.size(); i += 2 * step) level[i] += level[i + step];
  }
  for (const int count : {1, 10'000}) {
    std::vector<double> sums(count, value(Rank()));
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(sums, std::vector<double>(count, level[0]));
  }
}

}  // namespace
}  // namespace limpid::test
