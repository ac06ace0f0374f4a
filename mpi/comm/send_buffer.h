#pragma once

#include "base/list.h"
#include "diag/wait_state.h"
#include "mpi/object/object.h"
#include "mpi/pml/transfer.h"

namespace limpid::mpi {

// The space of MPI_Buffer_attach and its kin. Its size limits the buffered messages that are under
// way; their copies live on the heap, so that it never fragments and needs no overhead.
class SendBuffer : public Object {
 public:
  // `its_address` may be MPI_BUFFER_AUTOMATIC, which has no limit.
  SendBuffer(void* its_address, Count its_size) : address(its_address), size(its_size) {}

  // The place for the one of MPI_Buffer_attach.
  static Ref<SendBuffer>& OfProcess();

  // Sends a copy of what `original` asks for.
  void Send(const pml::Send& original);

  // A mark stands for the messages so far.
  uint64_t mark() const { return sent_; }
  bool HasPassed(uint64_t mark) const;
  void DescribeWait(WaitState& state) const;

  void* const address;
  const Count size;

 private:
  struct Copy;
  struct Shared;

  uint64_t sent_ = 0;
  Count used_ = 0;
  List<Copy> under_way_;
};

}  // namespace limpid::mpi
