#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

// These tests use only mpi.h, run on every rank, and pass with any number of ranks.
namespace limpid::test {

inline int Rank(MPI_Comm comm = MPI_COMM_WORLD) {
  int rank = -1;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

inline int Size(MPI_Comm comm = MPI_COMM_WORLD) {
  int size = -1;
  MPI_Comm_size(comm, &size);
  return size;
}

inline int Next() { return (Rank() + 1) % Size(); }
inline int Previous() { return (Rank() + Size() - 1) % Size(); }

using Ints = std::vector<int>;

// The ranks that share memory with this one. The caller frees it.
inline MPI_Comm ThisHost(int key = 0) {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, key, MPI_INFO_NULL, &host);
  return host;
}

inline bool IsOnOneHost() {
  MPI_Comm host = ThisHost();
  const bool has_all = Size(host) == Size();
  MPI_Comm_free(&host);
  return has_all;
}

inline bool IsDebugBuild() {
  std::string version(MPI_MAX_LIBRARY_VERSION_STRING, ' ');
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return version.find("debug") != std::string::npos;
}

// `count` numbers that differ for each `owner`.
inline Ints Numbers(int count, int owner) {
  Ints numbers(count);
  std::iota(numbers.begin(), numbers.end(), (owner + 1) * 1'000'000);
  return numbers;
}

inline int CountIn(const MPI_Status& status, MPI_Datatype type = MPI_INT) {
  int count = -1;
  MPI_Get_count(&status, type, &count);
  return count;
}

// Commits a datatype, and frees it at the end of the scope.
class Committed {
 public:
  explicit Committed(MPI_Datatype type) : type_(type) { MPI_Type_commit(&type_); }
  Committed(const Committed&) = delete;
  Committed& operator=(const Committed&) = delete;
  ~Committed() { MPI_Type_free(&type_); }

  operator MPI_Datatype() const { return type_; }

 private:
  MPI_Datatype type_;
};

// Every `stride`th of `count` ints.
inline MPI_Datatype Strided(int count, int stride) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(count, 1, stride, MPI_INT, &type);
  return type;
}

// Makes errors return for a scope.
class ErrorsReturn {
 public:
  ErrorsReturn() { MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN); }
  ErrorsReturn(const ErrorsReturn&) = delete;
  ErrorsReturn& operator=(const ErrorsReturn&) = delete;
  ~ErrorsReturn() { MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL); }
};

inline MPI_Info InfoWith(const char* key, const char* value) {
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, value);
  return info;
}

// Frees `info`. Empty if it lacks the key.
inline std::string TakeValue(MPI_Info& info, const char* key) {
  int length = 0;
  int found = 0;
  MPI_Info_get_valuelen(info, key, &length, &found);
  std::string value(length, ' ');
  MPI_Info_get(info, key, length, value.data(), &found);
  MPI_Info_free(&info);
  return value;
}

// If this job was spawned by a test, plays its part and returns true.
bool ServeAsChild(int argc, char** argv);

// Counts of ints on both sides of each protocol's limit: one cache line, eager, the ring.
inline constexpr int kCounts[] = {0, 1, 10, 11, 2048, 2049, 40'000};

}  // namespace limpid::test
