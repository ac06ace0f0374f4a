#pragma once

#include "mpi/comm/communicator.h"

namespace limpid::mpi::io {

// A file's shared pointer. Rank 0 keeps it, and its helper thread answers for it, so that no file
// system feature is needed and rank 0 need not be in MPI.
class SharedPointer : Pinned {
 public:
  // It starts at 0. Nobody may use it before all ranks have made theirs.
  explicit SharedPointer(const Communicator& comm);
  ~SharedPointer();

  // A Service that is made after this call may own shared pointers.
  static void StartKeeper();

  Count FetchAndAdd(Count amount) const;
  // On rank 0.
  void Set(Count value) const;

 private:
  class Keeper;

  Keeper& keeper_;
  const pml::Context key_;
  const int owner_;
};

}  // namespace limpid::mpi::io
