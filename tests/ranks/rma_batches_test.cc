// Many accesses in one epoch, which an engine may gather, against a target that helps or not.

#include <unistd.h>

#include <deque>
#include <random>

#include "tests/ranks/test_window.h"

namespace limpid::test {
namespace {

// Ints at irregular or regular places, in either direction.
struct Shape {
  explicit Shape(std::mt19937& random, int room) {
    constexpr auto kLengths = std::to_array({1, 1, 1, 3, 70, 2500});
    const int most_gap = static_cast<int>(random() % 4);
    const bool is_regular = random() % 2 == 0;
    int next = static_cast<int>(random() % room);
    for (int left = kLengths.at(random() % kLengths.size()); left > 0 && next < room; --left) {
      places.push_back(next);
      next += 1 + (is_regular ? most_gap : static_cast<int>(random() % (most_gap + 1)));
    }
    if (random() % 8 == 0) std::ranges::reverse(places);
  }

  MPI_Datatype Type() const {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_indexed_block(size(), 1, places.data(), MPI_INT, &type);
    return type;
  }

  int size() const { return static_cast<int>(places.size()); }

  Ints places;
};

// Accumulates may overlap, and so must stay in order.
void AccumulateAtRandom(const TestWindow& window, Ints& model, std::mt19937& random) {
  std::deque<Ints> operands;
  std::deque<Ints> results;
  std::deque<Ints> expected;
  MPI_Win_lock(MPI_LOCK_SHARED, Next(), 0, window);
  for (int access = 0; access < 60; ++access) {
    const Shape shape(random, static_cast<int>(model.size()));
    const Committed type(shape.Type());
    const int size = shape.size();
    const Ints& operand = operands.emplace_back(size, static_cast<int>(random() % 100));
    MPI_Op op = random() % 3 == 0 ? MPI_REPLACE : MPI_SUM;
    if (random() % 2 == 0) {
      expected.emplace_back();
      for (const int place : shape.places) expected.back().push_back(model[place]);
      MPI_Get_accumulate(operand.data(), size, MPI_INT, results.emplace_back(size).data(), size,
                         MPI_INT, Next(), window.At(Next()), 1, type, op, window);
    } else if (size == 1) {
      MPI_Accumulate(operand.data(), 1, MPI_INT, Next(), window.At(Next(), shape.places[0]), 1,
                     MPI_INT, op, window);
    } else {
      MPI_Accumulate(operand.data(), size, MPI_INT, Next(), window.At(Next()), 1, type, op, window);
    }
    for (const int place : shape.places)
      model[place] = operand[0] + (op == MPI_SUM ? model[place] : 0);
  }
  MPI_Win_unlock(Next(), window);
  EXPECT_TRUE(results == expected);
}

// Reads some ints in one access, and writes them back one by one, negated.
void NegateAtRandom(const TestWindow& window, Ints& model, std::mt19937& random) {
  const Shape shape(random, static_cast<int>(model.size()));
  const Committed type(shape.Type());
  Ints values(shape.size());
  MPI_Win_lock(MPI_LOCK_SHARED, Next(), 0, window);
  MPI_Get(values.data(), shape.size(), MPI_INT, Next(), window.At(Next()), 1, type, window);
  MPI_Win_flush(Next(), window);
  for (int i = 0; i < shape.size(); ++i) {
    EXPECT_EQ(values[i], model[shape.places[i]]);
    model[shape.places[i]] = values[i] = -values[i];
    MPI_Put(&values[i], 1, MPI_INT, Next(), window.At(Next(), shape.places[i]), 1, MPI_INT, window);
  }
  MPI_Win_unlock(Next(), window);
}

TEST_P(Rma, ManyAccessesOfAnEpochMatchAModel) {
  Ints model(6000);
  const TestWindow window(GetParam(), static_cast<int>(model.size()));
  std::mt19937 random(1);  // The same on all ranks, so each models its own window too.
  for (int round = 0; round < 4; ++round) {
    if (round % 2 == 1 && Rank() % 2 == 1) usleep(10'000);
    AccumulateAtRandom(window, model, random);
    for (int repeat = 0; repeat < 3; ++repeat) NegateAtRandom(window, model, random);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_TRUE(window.contents() == model);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

// Words, short ones and long ones may each take another way.
TEST_P(Rma, AccumulatesOfEveryLengthStayInOrder) {
  constexpr auto kLengths = std::to_array({1, 2, 2, 40, 256, 257, 3000, 20'000});
  Ints model(20'000);
  const TestWindow window(GetParam(), static_cast<int>(model.size()));
  std::mt19937 random(2);
  std::deque<Ints> operands;
  std::deque<Ints> results;
  std::deque<Ints> expected;
  MPI_Win_lock_all(0, window);
  for (int access = 0; access < 120; ++access) {
    const int size = kLengths.at(random() % (access % 10 == 0 ? kLengths.size() : 5));
    const Ints& operand = operands.emplace_back(size, access);
    MPI_Op op = random() % 3 == 0 ? MPI_REPLACE : MPI_SUM;
    if (random() % 2 == 0) {
      expected.emplace_back(model.begin(), model.begin() + size);
      MPI_Get_accumulate(operand.data(), size, MPI_INT, results.emplace_back(size).data(), size,
                         MPI_INT, Next(), window.At(Next()), size, MPI_INT, op, window);
    } else {
      MPI_Accumulate(operand.data(), size, MPI_INT, Next(), window.At(Next()), size, MPI_INT, op,
                     window);
    }
    for (int& value : std::span(model).first(size)) value = access + (op == MPI_SUM ? value : 0);
    if (random() % 16 != 0) continue;
    MPI_Win_flush_local(Next(), window);
    EXPECT_TRUE(results == expected);
  }
  MPI_Win_unlock_all(window);
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_TRUE(results == expected && window.contents() == model);
}

// Words may take other means than arrays do, and must exclude them all the same.
TEST_P(Rma, AccumulatesOfWordsAndOfArraysAreAtomicTogether) {
  const int rounds = IsDebugBuild() ? 100 : 20'000;
  const TestWindow window(GetParam(), 4);
  const Ints ones(4, 1);
  int arrays = 0;
  MPI_Win_lock_all(0, window);
  for (int round = 0; round < rounds; ++round) {
    const bool is_array = Rank() % 2 == 1 && round / 3000 % 2 == 0;
    const int count = is_array ? 4 : 1;
    MPI_Accumulate(ones.data(), count, MPI_INT, 0, window.At(0), count, MPI_INT, MPI_SUM, window);
    if (round % 3 == 0) MPI_Win_flush(0, window);
    arrays += is_array ? 1 : 0;
  }
  MPI_Win_unlock_all(window);
  MPI_Allreduce(MPI_IN_PLACE, &arrays, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_TRUE(Rank() != 0 || window.contents() == (Ints{rounds * Size(), arrays, arrays, arrays}));
}

TEST(Windows, OriginsFollowManyChangesOfRegions) {
  const TestWindow window(MPI_WIN_FLAVOR_DYNAMIC, 1);
  Ints cells(200);
  MPI_Aint own = 0;
  MPI_Aint theirs = 0;
  MPI_Get_address(cells.data(), &own);
  MPI_Sendrecv(&own, 1, MPI_AINT, Previous(), 0, &theirs, 1, MPI_AINT, Next(), 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  for (int round = 1; round < 5; ++round) {
    const int count = 40 * round;
    for (int i = 0; i < count; ++i) MPI_Win_attach(window, &cells[i], sizeof(int));
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    const Ints sent(count, round);
    MPI_Put(sent.data(), count, MPI_INT, Next(), theirs, count, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    for (int i = 0; i < count; ++i) MPI_Win_detach(window, &cells[i]);
    EXPECT_EQ(std::ranges::count(cells, round), count);
  }
}

}  // namespace
}  // namespace limpid::test
