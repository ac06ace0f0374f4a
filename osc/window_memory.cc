#include "osc/window_memory.h"

#include <sys/sysinfo.h>

#include <algorithm>

#include "mpi/coll/internal.h"
#include "mpi/runtime/runtime.h"
#include "osc/events.h"
#include "osc/frag/fragment_engine.h"
#include "osc/rdma/rdma_engine.h"

namespace limpid::osc {

using mpi::runtime;

struct WindowMemory::Wish {
  Count size;
  Count disp_unit;
  Address base;
  uint32_t alignment;  // Of its part in shared memory.
  uint16_t can_go_direct;
  uint16_t can_use_rdma;
  btl::sm::SmallBlocks::Name controls;  // Rank 0 offers them, for memory of the user's own.
};

namespace {

// Shared pages are not reserved, so without this check a mistaken size would end in the OOM killer.
bool FitsInMemory(size_t size) {
  struct sysinfo system{};
  return sysinfo(&system) != 0 || size / system.mem_unit <= system.totalram + system.totalswap;
}

size_t SizeOfControls(int ranks) {
  return ranks * (sizeof(DirectEngine::Control) + sizeof(HardwareAtomics::State)) +
         SharedSignals::SizeFor(ranks);
}

size_t AlignmentInSegment(const WindowSpec& spec) {
  const bool contiguous =
      spec.flavor == MPI_WIN_FLAVOR_SHARED && !spec.hints.IsTrue("alloc_shared_noncontig");
  return contiguous ? 1 : std::min(mpi::WantedAlignment(spec.hints), PageSize());
}

}  // namespace

WindowMemory::WindowMemory(const WindowSpec& spec, mpi::Communicator& comm, FragmentRouter& router)
    : flavor_(spec.flavor),
      exposure_{comm.group(), AddressOf(spec.base), spec.flavor == MPI_WIN_FLAVOR_DYNAMIC} {
  bool can_go_direct = CanGoDirect(comm.group());
  try {
    if (can_go_direct && !allocates() && comm.rank() == 0)
      owned_controls_ = runtime().network.small_blocks().Allocate(SizeOfControls(comm.size()));
  } catch (const Failure&) {
    can_go_direct = false;
  }
  const std::vector<Wish> wishes =
      mpi::coll::Share(comm, Wish{spec.size, spec.disp_unit, exposure_.base,
                                  static_cast<uint32_t>(AlignmentInSegment(spec)), can_go_direct,
                                  CanUseRdma(comm.group()), owned_controls_});
  for (const Wish& wish : wishes) parts_.push_back({wish.size, wish.disp_unit, 0});
  if (std::ranges::all_of(wishes, &Wish::can_go_direct)) {
    SetUpDirect(wishes, comm);
    return;
  }
  if (allocates()) AllocateOwnPart(spec, comm);
  Expose(comm.rank());
  if (std::ranges::all_of(wishes, &Wish::can_use_rdma))
    engine_ = RdmaEngine::Create(comm, BytesAt(exposure_.base, spec.size));
  if (!engine_) SetUpFragments(comm, router);
}

WindowMemory::~WindowMemory() {
  if (owned_controls_.chunk != 0) runtime().network.small_blocks().Free(owned_controls_);
  if (owned_segment_offset_ != 0)
    runtime().network.node().Free(owned_segment_offset_, segment_.size());
}

bool WindowMemory::WantsDirect() {
  const std::string& choice = runtime().parameters.Text(Parameter::kOsc);
  // Memcheck cannot see another process's writes.
  return (choice == "direct" || (choice == "auto" && !kChecked)) && !memchecker::Tracking();
}

bool WindowMemory::CanUseRdma(const mpi::Group& group) const {
  constexpr int kMostRanks = 256;  // Each pair needs a connection from the start.
  const btl::RemoteMemory* adapter = runtime().network.remote_memory();
  return WantsDirect() && adapter != nullptr && adapter->has_atomics() &&
         flavor_ != MPI_WIN_FLAVOR_DYNAMIC && group.size() <= kMostRanks &&
         !group.has_foreign_members();
}

bool WindowMemory::CanGoDirect(const mpi::Group& group) const {
  btl::Network& network = runtime().network;
  const auto all = [&](const auto& holds) { return std::ranges::all_of(group.members(), holds); };
  if (flavor_ == MPI_WIN_FLAVOR_SHARED) {
    if (all([&](int member) { return network.node().Contains(member); })) return true;
    mpi::Raise(MPI_ERR_RMA_SHARED, "the ranks are not all of one job on one host; split the ",
               "communicator by MPI_COMM_TYPE_SHARED first");
  }
  if (!WantsDirect() || !all([&](int member) { return network.IsNear(member); })) return false;
  return allocates() || all([&](int member) {
           return member == runtime().job.rank() || network.node().CanAttach(member);
         });
}

std::byte* WindowMemory::AllocateSegment(size_t size, mpi::Communicator& comm) {
  btl::sm::Node& node = runtime().network.node();
  std::string cause = "rank 0 of the window cannot allocate shared memory";
  try {
    if (comm.rank() == 0) owned_segment_offset_ = node.Allocate(size);
  } catch (const Failure& failure) {
    cause = failure.what();
  }
  const uint64_t offset = mpi::coll::Share(comm, owned_segment_offset_).front();
  if (offset == 0) mpi::Raise(MPI_ERR_NO_MEM, cause);
  segment_ = node.Map(offset, size);
  return segment_.data();
}

void WindowMemory::SetUpDirect(const std::vector<Wish>& wishes, mpi::Communicator& comm) {
  btl::sm::Node& node = runtime().network.node();
  const size_t controls_size = RoundUp(SizeOfControls(comm.size()), PageSize());
  std::vector<Address> bases;
  size_t end = controls_size;
  for (const Wish& wish : wishes) {
    bases.push_back(allocates() ? RoundUp<size_t>(end, wish.alignment) : wish.base);
    if (allocates()) end = bases.back() + wish.size;
    if (allocates() && !FitsInMemory(end))
      mpi::Raise(MPI_ERR_NO_MEM, "the window needs more memory than this host has");
  }
  std::byte* const controls = allocates()
                                  ? AllocateSegment(RoundUp(end, PageSize()), comm)
                                  : runtime().network.small_blocks().Find(wishes[0].controls);
  auto* const atomics = reinterpret_cast<HardwareAtomics::State*>(
      controls + comm.size() * sizeof(DirectEngine::Control));
  if (!kChecked)
    signals_.emplace(reinterpret_cast<std::byte*>(atomics + comm.size()), comm.rank(), comm.size());
  if (allocates()) {
    for (size_t rank = 0; rank < bases.size(); ++rank) {
      bases[rank] += AddressOf(segment_.data());
      // An empty part has an address only where the parts are contiguous.
      if (wishes[rank].size != 0 || wishes[rank].alignment == 1)
        parts_[rank].mapped_at = bases[rank];
    }
    exposure_.base = parts_[comm.rank()].mapped_at;
    shared_data_ = {segment_.data() + controls_size, end - controls_size};
  }
  Expose(comm.rank());
  engine_ = std::make_unique<DirectEngine>(
      node, runtime().progress,
      DirectEngine::Setup{comm.group(), reinterpret_cast<DirectEngine::Control*>(controls), atomics,
                          std::move(bases), allocates(),
                          flavor_ == MPI_WIN_FLAVOR_DYNAMIC ? &exposure_.regions : nullptr});
  direct_ = static_cast<DirectEngine*>(engine_.get());
}

void WindowMemory::AllocateOwnPart(const WindowSpec& spec, mpi::Communicator& comm) {
  mpi::coll::AllOrNone(comm, [&] {
    if (!FitsInMemory(spec.size))
      mpi::Raise(MPI_ERR_NO_MEM, "the window needs more memory than this host has");
    heap_ = mpi::AllocateForUser(spec.size, spec.hints);
  });
  exposure_.base = AddressOf(heap_.get());
}

void WindowMemory::SetUpFragments(mpi::Communicator& comm, FragmentRouter& router) {
  auto engine = std::make_unique<FragmentEngine>(router, exposure_);
  engine->Meet(mpi::coll::Share(comm, engine->Introduce()));
  engine_ = std::move(engine);
  if (comm.size() > 1) runtime().progress.StartHelper();
  mpi::coll::Synchronize(comm);  // No access may arrive before its target knows where to reply.
}

void WindowMemory::Expose(int rank) {
  if (flavor_ != MPI_WIN_FLAVOR_DYNAMIC) {
    parts_[rank].mapped_at = exposure_.base;
    exposure_.regions.Attach({exposure_.base, static_cast<size_t>(parts_[rank].size)});
  }
  events::exposure_opened(exposure_);
}

void WindowMemory::Attach(Address start, size_t size) {
  if (!exposure_.regions.Attach({start, size}))
    mpi::Raise(MPI_ERR_RMA_ATTACH, "the memory overlaps memory that is attached already");
  engine_->NoteAttached({start, size});
}

void WindowMemory::Detach(Address start) {
  if (!exposure_.regions.Detach(start))
    mpi::RaiseArgument(MPI_ERR_BASE, "base", "is not the start of attached memory");
  engine_->NoteDetached(start);
}

}  // namespace limpid::osc
