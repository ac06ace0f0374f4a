#pragma once

#include "base/list.h"
#include "mpi/pml/transfer.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

// The space of MPI_Buffer_attach. Its size limits the buffered messages that are under way; their
// copies live on the heap, so that it never fragments and needs no overhead.
class SendBuffer final : public Service {
 public:
  struct Space {
    void* address = nullptr;  // May be MPI_BUFFER_AUTOMATIC, which has no limit.
    Count size = 0;
  };

  ~SendBuffer() override;

  void Attach(Space space);

  // Waits until all messages have left.
  Space Detach();

  // Sends a copy of what `original` asks for.
  void Send(const pml::Send& original);

 private:
  struct Copy;

  bool HasRoomFor(Count size) const;

  Space space_;
  bool attached_ = false;
  Count used_ = 0;
  List<Copy> under_way_;  // Owns them.
};

}  // namespace limpid::mpi
