#include "check/per_runtime.h"

#include <gtest/gtest.h>

namespace limpid::check {
namespace {

int states_made = 0;

struct State {
  explicit State(const mpi::Runtime& /*runtime*/) { ++states_made; }
};

TEST(PerRuntime, EachRuntimeHasAStateOfItsOwn) {
  for (int life = 1; life <= 2; ++life) {
    mpi::Runtime runtime{{}};
    mpi::Runtime::instance = &runtime;
    EXPECT_EQ(&PerRuntime<State>::Get(), &PerRuntime<State>::Get());
    EXPECT_EQ(states_made, life);
    runtime.StopServices();
  }
  mpi::Runtime::instance = nullptr;
}

}  // namespace
}  // namespace limpid::check
