#include "diag/stack_depot.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace limpid {
namespace {

StackId Intern(StackDepot& depot, const char* call, const std::vector<uint64_t>& offsets) {
  std::vector<CodeAddress> frames;
  frames.reserve(offsets.size());
  for (const uint64_t offset : offsets) frames.push_back({"app", offset});
  return depot.Intern(call, frames);
}

TEST(StackDepot, AnIdStandsForTheCallAndEveryFrameInOrder) {
  StackDepot depot;
  const StackId id = Intern(depot, "MPI_Send", {1, 2, 3});
  EXPECT_EQ(Intern(depot, "MPI_Send", {1, 2, 3}), id);
  EXPECT_NE(Intern(depot, "MPI_Recv", {1, 2, 3}), id);
  EXPECT_NE(Intern(depot, "MPI_Send", {1, 2, 4}), id);
  EXPECT_NE(Intern(depot, "MPI_Send", {1, 3, 2}), id);
  EXPECT_EQ(Intern(depot, "", {}), 0U);
}

TEST(StackDepot, RecursionCannotFillIt) {
  StackDepot depot;
  const StackId id = Intern(depot, "MPI_Send", {1, 2, 3, 2, 3, 9});
  EXPECT_EQ(Intern(depot, "MPI_Send", {1, 2, 3, 9}), id);
  EXPECT_EQ(depot.FramesOf(id).size(), 6U);
  std::vector<uint64_t> deep(100000, 5);
  deep.push_back(9);
  EXPECT_EQ(depot.FramesOf(Intern(depot, "MPI_Send", deep)).back().offset, 9U);
}

TEST(StackDepot, AStackMeansTheSameInAnotherDepot) {
  StackDepot ours;
  StackDepot theirs;
  Intern(theirs, "MPI_Bcast", {7});
  const std::vector<CodeAddress> frames{{"a b.so", 1}, {"a b.so", 2}, {"run.py", 3, "main"}};
  const StackId id = theirs.Decode(ours.Encode(ours.Intern("MPI_Put", frames)));
  EXPECT_EQ(id, theirs.Intern("MPI_Put", frames));
  EXPECT_THROW(theirs.Decode(fields::Parts{"MPI_Put", "app"}), Failure);
}

}  // namespace
}  // namespace limpid
