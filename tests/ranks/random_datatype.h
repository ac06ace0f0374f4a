#pragma once

#include <mpi.h>

#include <optional>
#include <random>
#include <vector>

namespace limpid::test {

// A datatype with its type map spelled out, entry by entry, as the standard defines it.
struct ModelledType {
  struct Entry {
    MPI_Aint displacement;
    int size;  // Also its alignment.
  };

  struct Bounds {
    MPI_Aint low;
    MPI_Aint high;
  };

  Bounds bounds() const;
  MPI_Aint extent() const { return bounds().high - bounds().low; }

  // The displacement of each byte of `count` copies, in packed order.
  std::vector<MPI_Aint> Bytes(int count) const;

  MPI_Datatype handle = MPI_DATATYPE_NULL;
  std::vector<Entry> entries;
  std::optional<Bounds> markers;
};

// Makes committed datatypes from all constructors, and frees them at the end.
class RandomDatatypes {
 public:
  explicit RandomDatatypes(unsigned seed) : random_(seed) {}
  RandomDatatypes(const RandomDatatypes&) = delete;
  RandomDatatypes& operator=(const RandomDatatypes&) = delete;
  ~RandomDatatypes();

  ModelledType Make(int depth);

 private:
  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  ModelledType Basic();
  ModelledType Vector(const ModelledType& old);
  ModelledType Indexed(const ModelledType& old);
  ModelledType Struct(int depth);
  ModelledType Resized(const ModelledType& old);
  ModelledType Subarray(const ModelledType& old);
  ModelledType Darray(const ModelledType& old);

  std::mt19937 random_;
  std::vector<MPI_Datatype> made_;
};

}  // namespace limpid::test
