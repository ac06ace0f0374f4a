#pragma once

#include "tests/ranks/support.h"

// Runs a test once for each C form of the functions that it calls through the macros below.
namespace limpid::test {

// An array of either width.
class Either {
 public:
  Either(const Ints& values) : narrow_(values), wide_(values.begin(), values.end()) {}
  Either(std::initializer_list<int> values) : Either(Ints(values)) {}

  operator const int*() const { return narrow_.data(); }
  operator const MPI_Count*() const { return wide_.data(); }

 private:
  Ints narrow_;
  std::vector<MPI_Count> wide_;
};

// An output of either width.
class EitherOut {
 public:
  operator int*() { return &narrow_; }
  operator MPI_Count*() { return &wide_; }
  MPI_Count value() const { return narrow_ + wide_; }

 private:
  int narrow_ = 0;
  MPI_Count wide_ = 0;
};

// The parameter's lowest bit asks for the _c form, and the rest for a collective's launch.
class InEachForm : public testing::TestWithParam<int> {
 protected:
  static bool is_large() { return GetParam() % 2 != 0; }
  static bool is_blocking() { return GetParam() / 2 == 0; }
  static bool is_persistent() { return GetParam() / 2 == 2; }

  void Finish() {
    if (is_persistent()) MPI_Start(&request_);
    MPI_Wait(&request_, MPI_STATUS_IGNORE);
    if (is_persistent()) MPI_Request_free(&request_);
  }

  MPI_Request request_ = MPI_REQUEST_NULL;
};

#define IN_BOTH_WIDTHS(suite) INSTANTIATE_TEST_SUITE_P(Widths, suite, testing::Range(0, 2))
#define IN_ALL_LAUNCHES(suite) INSTANTIATE_TEST_SUITE_P(Launches, suite, testing::Range(0, 6))

#define CALL(name, ...) (is_large() ? MPI_##name##_c(__VA_ARGS__) : MPI_##name(__VA_ARGS__))

#define COLLECTIVE(name, nonblocking_name, ...)                                 \
  (is_blocking()     ? CALL(name, __VA_ARGS__)                                  \
   : is_persistent() ? CALL(name##_init, __VA_ARGS__, MPI_INFO_NULL, &request_) \
                     : CALL(nonblocking_name, __VA_ARGS__, &request_),          \
   Finish())

// An intercommunicator between the first third of the ranks, at least one, and the rest.
class Sides {
 public:
  Sides() {
    MPI_Comm_split(MPI_COMM_WORLD, is_low() ? 0 : 1, 0, &local);
    MPI_Intercomm_create(local, 0, MPI_COMM_WORLD, is_low() ? Boundary() : 0, 7, &inter);
  }
  Sides(const Sides&) = delete;
  Sides& operator=(const Sides&) = delete;
  ~Sides() {
    MPI_Comm_free(&inter);
    MPI_Comm_free(&local);
  }

  static int Boundary() { return (Size() + 2) / 3; }
  static bool is_low() { return Rank() < Boundary(); }
  static int remote_size() { return is_low() ? Size() - Boundary() : Boundary(); }
  static int RemoteWorldRank(int rank) { return is_low() ? Boundary() + rank : rank; }

  MPI_Comm local = MPI_COMM_NULL;
  MPI_Comm inter = MPI_COMM_NULL;
};

}  // namespace limpid::test
