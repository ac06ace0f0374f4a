#include "diag/debug/unwinder.h"

#include <alloca.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "diag/stack_depot.h"

namespace limpid {
namespace {

std::vector<uint64_t> expected;  // The calls that are under way, outermost first.

// As an entry point of the library does.
[[gnu::noinline]] StackId Enter() {
  expected.push_back(CodeAddress::OfCall(__builtin_return_address(0)).offset);
  return Unwind({"MPI_Send", __builtin_return_address(0), __builtin_frame_address(0)})->stack;
}

// Each digit of `path` chooses a call site and the size of a frame.
[[gnu::noinline]] StackId Descend(unsigned path) {
  expected.push_back(CodeAddress::OfCall(__builtin_return_address(0)).offset);
  const void* room = alloca(path % 3 * 64 + 1);
  asm volatile("" : : "r"(room) : "memory");
  StackId stack = 0;
  if (path == 0) {
    stack = Enter();
    asm volatile("# the end");
  } else if (path % 2 == 0) {  // NOLINT(bugprone-branch-clone): two call sites.
    stack = Descend(path / 6);
    asm volatile("# an even digit");
  } else {
    stack = Descend(path / 6);
    asm volatile("# an odd digit");
  }
  return stack;
}

std::vector<uint64_t> WithoutRepeats(const std::vector<uint64_t>& offsets) {
  std::vector<uint64_t> distinct;
  for (const uint64_t offset : offsets) {
    if (std::ranges::count(distinct, offset) == 0) distinct.push_back(offset);
  }
  return distinct;
}

TEST(Unwinder, ARememberedWalkNeverStandsForAnotherStack) {
  for (unsigned i = 0; i < 2 * 216; ++i) {
    expected.clear();
    std::vector<uint64_t> found;
    for (const CodeAddress& frame : StackDepot::Get().FramesOf(Descend(i % 216)))
      found.push_back(frame.offset);
    std::ranges::reverse(expected);
    expected = WithoutRepeats(expected);
    found = WithoutRepeats(found);
    ASSERT_GT(found.size(), expected.size()) << "The test's own callers follow.";
    found.resize(expected.size());
    ASSERT_EQ(found, expected) << i;
  }
}

}  // namespace
}  // namespace limpid
