#pragma once

#include <algorithm>
#include <span>

#include "tests/ranks/support.h"

namespace limpid::test {

inline constexpr int kFlavors[] = {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_ALLOCATE,
                                   MPI_WIN_FLAVOR_SHARED, MPI_WIN_FLAVOR_DYNAMIC};

// A window of zeroed ints on every rank, of any flavour.
class TestWindow {
 public:
  TestWindow(int flavor, int count)
      : starts_(Size()), unit_(flavor == MPI_WIN_FLAVOR_DYNAMIC ? sizeof(int) : 1) {
    const MPI_Aint bytes = count * MPI_Aint{sizeof(int)};
    void* base = nullptr;
    if (flavor == MPI_WIN_FLAVOR_ALLOCATE || flavor == MPI_WIN_FLAVOR_SHARED) {
      const auto allocate =
          flavor == MPI_WIN_FLAVOR_SHARED ? MPI_Win_allocate_shared : MPI_Win_allocate;
      allocate(bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&base),
               &handle_);
    } else {
      MPI_Alloc_mem(bytes, MPI_INFO_NULL, static_cast<void*>(&base));
      owned_ = base;
    }
    if (flavor == MPI_WIN_FLAVOR_CREATE)
      MPI_Win_create(base, bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &handle_);
    if (flavor == MPI_WIN_FLAVOR_DYNAMIC) {
      MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &handle_);
      MPI_Win_attach(handle_, base, bytes);
      MPI_Get_address(base, &starts_[Rank()]);
    }
    memory_ = {static_cast<int*>(base), static_cast<size_t>(count)};
    std::ranges::fill(memory_, 0);
    MPI_Allgather(MPI_IN_PLACE, 1, MPI_AINT, starts_.data(), 1, MPI_AINT, MPI_COMM_WORLD);
  }

  TestWindow(const TestWindow&) = delete;
  TestWindow& operator=(const TestWindow&) = delete;

  ~TestWindow() {
    MPI_Win_free(&handle_);
    MPI_Free_mem(owned_);
  }

  operator MPI_Win() const { return handle_; }
  std::span<int> memory() const { return memory_; }
  Ints contents() const { return {memory_.begin(), memory_.end()}; }

  // The displacement of an int of `rank`'s.
  MPI_Aint At(int rank, int index = 0) const { return starts_[rank] + index * unit_; }

 private:
  MPI_Win handle_ = MPI_WIN_NULL;
  void* owned_ = nullptr;
  std::span<int> memory_;
  std::vector<MPI_Aint> starts_;
  MPI_Aint unit_;
};

class Rma : public testing::TestWithParam<int> {
  void SetUp() override {
    if (GetParam() == MPI_WIN_FLAVOR_SHARED && !IsOnOneHost()) GTEST_SKIP();
  }
};

}  // namespace limpid::test
