#include "osc/direct/direct_engine.h"

#include <algorithm>
#include <array>

namespace limpid::osc {
namespace {

using Chunk = std::array<std::byte, kMaxChunk>;

// Packed bytes of `buffer`: its own if it is contiguous, otherwise a copy in `scratch`.
ConstBytes PackedPart(const ConstBuffer& buffer, Count offset, size_t size, Chunk& scratch) {
  if (buffer.is_contiguous()) return buffer.Span().subspan(offset, size);
  const Bytes packed = Bytes(scratch).first(size);
  buffer.Pack(offset, packed);
  return packed;
}

// Batches are large, and few are open at a time.
std::vector<std::unique_ptr<Batch>> spare_batches;

bool SplitsElements(const Access& access) {
  return access.effect.kind == Effect::Kind::kAccumulate &&
         !access.target.type().map().element->layout().is_one_block();
}

}  // namespace

DirectEngine::DirectEngine(btl::sm::Node& node, btl::Progress& progress, Setup setup)
    : node_(node), progress_(progress), setup_(std::move(setup)), peers_(setup_.group.size()) {}

Engine::Ticket DirectEngine::Issue(const Access& access) {
  const int rank = access.rank;
  const Buffer target(setup_.bases[rank] + access.target.address(), access.target.count(),
                      access.target.type());
  if (setup_.dynamic_regions != nullptr) {
    const Regions& regions = rank == own_rank_
                                 ? *setup_.dynamic_regions
                                 : region_log_.RegionsOf(node_, setup_.group.Process(rank),
                                                         setup_.controls[rank].regions);
    if (!regions.Cover(target, 0, access.size)) RaiseNotAttached(rank);
  }
  const bool copies = !access.effect.is_atomic();
  const bool puts = access.effect.kind == Effect::Kind::kPut;
  const ConstBuffer& local = puts ? access.operand : access.result;
  if (copies && IsMapped(rank)) {
    puts ? target.CopyFrom(access.operand) : access.result.CopyFrom(target);
  } else if (IsMapped(rank) || SplitsElements(access)) {
    CompleteLocally(RankSpan::Only(rank));
    Modify(access, target);
  } else if (copies && access.size >= Count{kLongCopy} && target.is_contiguous() &&
             local.is_contiguous()) {
    CompleteLocally(RankSpan::Only(rank));
    CopyAcross(puts ? Direction::kWrite : Direction::kRead, rank, target, 0,
               local.Span().first(access.size));
  } else {
    Gather(access, target);
    // The checks take an access to be over once it is issued.
    if constexpr (kChecked) CompleteRemotely(RankSpan::Only(rank));
  }
  const Peer& peer = peers_[rank];
  return access.effect.fetches != 0 && peer.batch ? peer.batches_run + 1 : 0;
}

[[gnu::hot]] bool DirectEngine::TryGather(Effect effect, int rank, Address address, size_t size,
                                          const std::byte* operand, std::byte* result) {
  return (effect.is_atomic() || size < kLongCopy) &&
         BatchFor(rank).TryAdd(effect, address, size, operand, result);
}

void DirectEngine::Gather(const Access& access, const Buffer& target) {
  Batch& batch = BatchFor(access.rank);
  for (Count done = 0; (done += batch.AddPart(access, target, done)) < access.size;)
    RunBatch(access.rank);
}

Batch& DirectEngine::OpenBatch(int rank) {
  constexpr size_t kMostOpen = 32;
  if (with_batches_.size() == kMostOpen) Advance();
  if (spare_batches.empty()) spare_batches.push_back(std::make_unique<Batch>());
  with_batches_.push_back(rank);
  may_have_batches_ = true;
  peers_[rank].batch = std::move(spare_batches.back());
  spare_batches.pop_back();
  progress_.Resume(*this);
  return *peers_[rank].batch;
}

void DirectEngine::RunBatch(int rank) {
  if (setup_.all_mapped) {
    const std::unique_lock lock = ExcludeAccumulates(rank);
    peers_[rank].batch->RunHere();
  } else if (!peers_[rank].batch->Run(node_, setup_.group.Process(rank))) {
    unreached_ = rank;
  }
  ++peers_[rank].batches_run;
}

void DirectEngine::RunBatches(RankSpan targets) {
  std::erase_if(with_batches_, [&](int rank) {
    if (rank < targets.begin || rank >= targets.end) return false;
    RunBatch(rank);
    spare_batches.push_back(std::move(peers_[rank].batch));
    return true;
  });
  may_have_batches_ = !setup_.all_mapped || !with_batches_.empty();
  progress_.Assist();  // Even a rank that only accesses its own memory serves the others.
}

void DirectEngine::Advance() { RunBatches({0, setup_.group.size()}); }

void DirectEngine::RaiseUnreached(int rank) {
  mpi::Raise(MPI_ERR_RMA_RANGE, "the origin buffer, or the window memory of rank ", rank,
             ", is not all mapped; was it freed?");
}

void DirectEngine::Modify(const Access& access, const Buffer& target) {
  const Effect& effect = access.effect;
  constexpr Count kChunksInPlace = 8;  // Under the mutex at once, if nothing is copied.
  const bool is_in_place =
      IsMapped(access.rank) && target.is_contiguous() && access.operand.is_contiguous();
  const Count chunk = access.size <= Count{kMaxChunk}
                          ? access.size
                          : access.ChunkSize() * (is_in_place ? kChunksInPlace : 1);
  Chunk packed_operand;
  Chunk copy;
  for (Count offset = 0; offset < access.size; offset += chunk) {
    const size_t size = std::min(chunk, access.size - offset);
    const ConstBytes operand =
        effect.has_operand()
            ? PackedPart(access.operand, offset, effect.OperandSize(size), packed_operand)
            : ConstBytes();
    const std::unique_lock lock = ExcludeAccumulates(access.rank);
    if (IsMapped(access.rank)) {
      if (effect.fetches != 0) access.result.Unpack(offset, PackedPart(target, offset, size, copy));
      effect.Apply(target, offset, size, operand);
      continue;
    }
    const Bytes current = Bytes(copy).first(size);
    CopyAcross(Direction::kRead, access.rank, target, offset, current);
    if (effect.fetches != 0) access.result.Unpack(offset, current);
    if (!effect.has_operand()) continue;
    effect.Apply(current, operand);
    CopyAcross(Direction::kWrite, access.rank, target, offset, current);
  }
}

void DirectEngine::CopyAcross(Direction direction, int rank, const ConstBuffer& remote,
                              Count offset, Bytes local) {
  const int process = setup_.group.Process(rank);
  const auto copy_ranges = [&] {
    btl::sm::CrossMemoryCopy copy(node_.slot(process).info.process, direction);
    remote.ForEachRange(offset, std::ssize(local), [&](Bytes range) {
      copy.Add(local.first(range.size()), AddressOf(range.data()));
      local = local.subspan(range.size());
    });
    return copy.Finish();
  };
  const bool is_copied = remote.is_contiguous()
                             ? btl::sm::CopyTogether(node_, process, direction, local,
                                                     AddressOf(remote.first_byte()) + offset)
                             : copy_ranges();
  if (!is_copied) RaiseUnreached(rank);
}

void DirectEngine::NoteAttached(Regions::Region region) {
  region_log_.NoteAttached(setup_.controls[own_rank_].regions, region, *setup_.dynamic_regions);
}

void DirectEngine::NoteDetached(Address start) {
  region_log_.NoteDetached(setup_.controls[own_rank_].regions, start, *setup_.dynamic_regions);
}

void DirectEngine::RequestLock(int target, LockType type) {
  peers_[target].claim = setup_.controls[target].lock.Request(type);
}

bool DirectEngine::IsLockGranted(int target) {
  Control& control = setup_.controls[target];
  Peer& pending = peers_[target];
  const bool granted = control.lock.TryAcquire(pending.claim);
  if (granted && pending.waits) --control.waiters;
  if (!granted && !pending.waits) ++control.waiters;
  pending.waits = !granted;
  if (granted && pending.claim.type == LockType::kExclusive) pending.hold = Hold::kExclusiveLock;
  return granted;
}

void DirectEngine::WakeEveryone() {
  for (const int member : setup_.group.members()) node_.Wake(member);
}

}  // namespace limpid::osc
