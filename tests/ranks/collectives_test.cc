#include <algorithm>

#include "tests/ranks/support.h"

namespace limpid::test {
namespace {

// Block lengths on both sides of each algorithm's limit.
constexpr int kBlocks[] = {0, 1, 64, 65, 1024, 1025, 5000};

Ints Concatenated(int count, int first_owner = 0, int owner_step = 1) {
  Ints all;
  for (int rank = 0; rank < Size(); ++rank) {
    const Ints block = Numbers(count, first_owner + rank * owner_step);
    all.insert(all.end(), block.begin(), block.end());
  }
  return all;
}

// Rank r has r * scale ints. The blocks lie in reverse order, with a gap after each.
struct Ragged {
  explicit Ragged(int scale) : counts(Size()), starts(Size()) {
    for (int rank = Size() - 1; rank >= 0; --rank) {
      counts[rank] = rank * scale;
      starts[rank] = static_cast<int>(full.size());
      for (const int number : Numbers(counts[rank], rank)) full.push_back(number);
      full.push_back(-1);
    }
    mine = Numbers(counts[Rank()], Rank());
  }

  Ints WithOnlyMine() const {
    Ints all(full.size(), -1);
    std::ranges::copy(mine, all.begin() + starts[Rank()]);
    return all;
  }

  Ints counts;
  Ints starts;
  Ints full;
  Ints mine;
};

TEST(Collectives, NobodyLeavesABarrierBeforeAllHaveCome) {
  for (int late = 0; late < Size(); ++late) {
    const double start = MPI_Wtime();
    while (Rank() == late && MPI_Wtime() < start + 0.002) {
    }
    double last_arrival = MPI_Wtime();
    MPI_Barrier(MPI_COMM_WORLD);
    const double departure = MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &last_arrival, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    EXPECT_GE(departure, last_arrival);
  }
}

TEST(Collectives, Bcast) {
  for (const int count : kCounts) {
    for (int root = 0; root < Size(); ++root) {
      Ints data = Numbers(count, Rank());
      MPI_Bcast(data.data(), count, MPI_INT, root, MPI_COMM_WORLD);
      EXPECT_EQ(data, Numbers(count, root));
    }
  }
}

TEST(Collectives, GatherAndScatter) {
  for (const int count : kBlocks) {
    for (const int root : {0, Size() / 2, Size() - 1}) {
      const bool is_root = Rank() == root;
      Ints mine = Numbers(count, Rank());
      Ints all(is_root ? Size() * count : 0);
      MPI_Gather(mine.data(), count, MPI_INT, all.data(), count, MPI_INT, root, MPI_COMM_WORLD);
      EXPECT_EQ(all, is_root ? Concatenated(count) : Ints());
      std::ranges::fill(mine, 0);
      MPI_Scatter(all.data(), count, MPI_INT, mine.data(), count, MPI_INT, root, MPI_COMM_WORLD);
      EXPECT_EQ(mine, Numbers(count, Rank()));
    }
  }
}

TEST(Collectives, GatherAndScatterInPlace) {
  const int root = Size() - 1;
  for (const int count : kBlocks) {
    Ints mine = Numbers(count, Rank());
    if (Rank() == root) {
      Ints all(static_cast<size_t>(root) * count);
      all.insert(all.end(), mine.begin(), mine.end());
      MPI_Gather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, all.data(), count, MPI_INT, root,
                 MPI_COMM_WORLD);
      MPI_Scatter(all.data(), count, MPI_INT, MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, root,
                  MPI_COMM_WORLD);
      EXPECT_EQ(all, Concatenated(count));
    } else {
      MPI_Gather(mine.data(), count, MPI_INT, nullptr, -1, MPI_DATATYPE_NULL, root, MPI_COMM_WORLD);
      std::ranges::fill(mine, 0);
      MPI_Scatter(nullptr, -1, MPI_DATATYPE_NULL, mine.data(), count, MPI_INT, root,
                  MPI_COMM_WORLD);
      EXPECT_EQ(mine, Numbers(count, Rank()));
    }
  }
}

TEST(Collectives, GathervAndScatterv) {
  const int root = Size() / 2;
  for (const bool in_place : {false, true}) {
    const Ragged ragged(in_place ? 2 : 900);
    const bool skips = in_place && Rank() == root;
    const int count = ragged.counts[Rank()];
    Ints all = in_place ? ragged.WithOnlyMine() : Ints(ragged.full.size(), -1);
    MPI_Gatherv(skips ? MPI_IN_PLACE : ragged.mine.data(), count, MPI_INT, all.data(),
                ragged.counts.data(), ragged.starts.data(), MPI_INT, root, MPI_COMM_WORLD);
    EXPECT_TRUE(Rank() != root || all == ragged.full);
    Ints mine(count);
    MPI_Scatterv(all.data(), ragged.counts.data(), ragged.starts.data(), MPI_INT,
                 skips ? MPI_IN_PLACE : mine.data(), count, MPI_INT, root, MPI_COMM_WORLD);
    EXPECT_TRUE(skips || mine == ragged.mine);
  }
}

TEST(Collectives, Allgather) {
  for (const int count : kBlocks) {
    Ints all(static_cast<size_t>(Size()) * count);
    MPI_Allgather(Numbers(count, Rank()).data(), count, MPI_INT, all.data(), count, MPI_INT,
                  MPI_COMM_WORLD);
    EXPECT_EQ(all, Concatenated(count));
    all = Concatenated(count, Rank(), 0);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all.data(), count, MPI_INT, MPI_COMM_WORLD);
    EXPECT_EQ(all, Concatenated(count));
  }
}

TEST(Collectives, Allgatherv) {
  const Ragged ragged(700);
  Ints all(ragged.full.size(), -1);
  MPI_Allgatherv(ragged.mine.data(), ragged.counts[Rank()], MPI_INT, all.data(),
                 ragged.counts.data(), ragged.starts.data(), MPI_INT, MPI_COMM_WORLD);
  EXPECT_EQ(all, ragged.full);
  all = ragged.WithOnlyMine();
  const std::vector<MPI_Count> counts(ragged.counts.begin(), ragged.counts.end());
  const std::vector<MPI_Aint> starts(ragged.starts.begin(), ragged.starts.end());
  MPI_Allgatherv_c(MPI_IN_PLACE, 0, MPI_INT, all.data(), counts.data(), starts.data(), MPI_INT,
                   MPI_COMM_WORLD);
  EXPECT_EQ(all, ragged.full);
}

TEST(Collectives, Alltoall) {
  for (const int count : kBlocks) {
    Ints outgoing = Concatenated(count, Rank() * Size());
    Ints incoming(outgoing.size());
    MPI_Alltoall(outgoing.data(), count, MPI_INT, incoming.data(), count, MPI_INT, MPI_COMM_WORLD);
    EXPECT_EQ(incoming, Concatenated(count, Rank(), Size()));
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, outgoing.data(), count, MPI_INT,
                 MPI_COMM_WORLD);
    EXPECT_EQ(outgoing, incoming);
  }
}

TEST(Collectives, AlltoallvAndAlltoallw) {
  const Ragged ragged(500);
  const Ints counts(Size(), ragged.counts[Rank()]);
  const Ints zeros(Size());
  Ints all(ragged.full.size(), -1);
  MPI_Alltoallv(ragged.mine.data(), counts.data(), zeros.data(), MPI_INT, all.data(),
                ragged.counts.data(), ragged.starts.data(), MPI_INT, MPI_COMM_WORLD);
  EXPECT_EQ(all, ragged.full);

  // Each block is a column of a matrix with two rows.
  const Committed column(Strided(2, Size()));
  const std::vector<MPI_Datatype> types(Size(), column);
  const Ints ones(Size(), 1);
  Ints offsets(Size());
  Ints expected(2L * Size());
  for (int rank = 0; rank < Size(); ++rank) {
    offsets[rank] = rank * static_cast<int>(sizeof(int));
    expected[rank] = Numbers(1, rank)[0] + Rank();
    expected[Size() + rank] = expected[rank] + Size();
  }
  Ints matrix = Numbers(2 * Size(), Rank());
  MPI_Alltoallw(MPI_IN_PLACE, nullptr, nullptr, nullptr, matrix.data(), ones.data(), offsets.data(),
                types.data(), MPI_COMM_WORLD);
  EXPECT_EQ(matrix, expected);
}

TEST(Collectives, GatherIntoColumns) {
  MPI_Datatype narrow = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(Committed(Strided(3, Size())), 0, sizeof(int), &narrow);
  const Committed column(narrow);
  Ints matrix(3L * Size());
  MPI_Allgather(Numbers(3, Rank()).data(), 3, MPI_INT, matrix.data(), 1, column, MPI_COMM_WORLD);
  for (int i = 0; i < 3 * Size(); ++i) EXPECT_EQ(matrix[i], Numbers(3, i % Size())[i / Size()]);
}

}  // namespace
}  // namespace limpid::test
