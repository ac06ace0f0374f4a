#pragma once

#include <memory>
#include <vector>

#include "base/descriptor.h"
#include "btl/sm/small_blocks.h"
#include "mpi/comm/communicator.h"
#include "mpi/object/user_memory.h"
#include "osc/direct/direct_engine.h"
#include "osc/direct/shared_signals.h"
#include "osc/exposure.h"

namespace limpid::osc {

class FragmentRouter;

// The arguments of a call that creates a window.
struct WindowSpec {
  int flavor;
  void* base;
  Count size;
  Count disp_unit;
  const mpi::KeyValues& hints;
};

// Where a window's bytes are on every rank, and the engine that reaches them.
class WindowMemory : Pinned {
 public:
  struct Part {
    Count size;
    Count disp_unit;
    Address mapped_at;  // 0 unless this rank can load from it and store to it.
  };

  // Collective over `comm`. All ranks agree on the engine, and fail together if memory is short.
  WindowMemory(const WindowSpec& spec, mpi::Communicator& comm, FragmentRouter& router);
  ~WindowMemory();

  int flavor() const { return flavor_; }
  Address base() const { return exposure_.base; }
  Exposure& exposure() { return exposure_; }
  const Part& part(int rank) const { return parts_[rank]; }
  Engine& engine() const { return *engine_; }
  // The same, for calls that are to be inlined. Null for other engines.
  DirectEngine* direct() const { return direct_; }

  // Null where signals must be messages, which carry the checks' clocks.
  SharedSignals* signals() { return signals_ ? &*signals_ : nullptr; }

  // All ranks' data, if it is in shared memory.
  ConstBytes shared_data() const { return shared_data_; }

  void Attach(Address start, size_t size);
  void Detach(Address start);

 private:
  struct Wish;

  bool allocates() const {
    return flavor_ == MPI_WIN_FLAVOR_ALLOCATE || flavor_ == MPI_WIN_FLAVOR_SHARED;
  }
  static bool WantsDirect();
  bool CanUseRdma(const mpi::Group& group) const;
  bool CanGoDirect(const mpi::Group& group) const;
  std::byte* AllocateSegment(size_t size, mpi::Communicator& comm);
  void SetUpDirect(const std::vector<Wish>& wishes, mpi::Communicator& comm);
  void AllocateOwnPart(const WindowSpec& spec, mpi::Communicator& comm);
  void SetUpFragments(mpi::Communicator& comm, FragmentRouter& router);
  void Expose(int rank);

  const int flavor_;

  std::vector<Part> parts_;

  mpi::HeapBlock heap_;
  Mapping segment_;
  uint64_t owned_segment_offset_ = 0;            // Only on the rank that frees it.
  btl::sm::SmallBlocks::Name owned_controls_{};  // Likewise, where there is no segment.
  std::optional<SharedSignals> signals_;
  ConstBytes shared_data_;
  Exposure exposure_;  // Its listeners may use the memory to the last.
  std::unique_ptr<Engine> engine_;
  DirectEngine* direct_ = nullptr;
};

}  // namespace limpid::osc
