#include <cstdio>
#include <cstdlib>

#include "tests/jitter.h"
#include "tests/ranks/support.h"

namespace {

// Silent until a check fails. Then it ends the job, since the other ranks could wait for ever.
class AbortOnFailure : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override { test_ = &test; }

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "%s:%d: %s.%s failed on rank %d\n%s\n", result.file_name(),
                 result.line_number(),
                 test_ == nullptr ? "a spawned job" : test_->test_suite_name(),
                 test_ == nullptr ? "" : test_->name(), limpid::test::Rank(), result.message());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }

  // So that no test's wildcard receive takes the next test's message.
  void OnTestEnd(const testing::TestInfo& /*test*/) override { MPI_Barrier(MPI_COMM_WORLD); }

  const testing::TestInfo* test_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2 && std::string(argv[1]) == "abort") {
    MPI_Init(&argc, &argv);
    MPI_Abort(MPI_COMM_WORLD, 5);
  }
  int level = std::getenv("THREADS") == nullptr ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;
  MPI_Init_thread(&argc, &argv, level, &level);
  int* largest_tag = nullptr;  // Some tests use large ones.
  int has_it = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest_tag), &has_it);
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  delete tests.listeners().Release(tests.listeners().default_result_printer());
  tests.listeners().Append(new AbortOnFailure);
  if (limpid::test::ServeAsChild(argc, argv)) return MPI_Finalize();
  limpid::test::StartJitterIfAsked();
  const int status = RUN_ALL_TESTS();
  if (limpid::test::Rank() == 0) std::printf("passed: %d\n", tests.successful_test_count());
  MPI_Finalize();
  return status;
}
