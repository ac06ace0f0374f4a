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

// A request's payload. The operand follows it, and then room for the result.
struct Order {
  Address address;
  Effect effect;
  uint32_t size;
};

bool ApplyOrder(btl::sm::Node& /*node*/, int /*requester*/, std::byte* payload) {
  Order order{};
  std::memcpy(&order, payload, sizeof order);
  const Bytes memory = BytesAt(order.address, order.size);
  const Bytes operand(payload + sizeof order, order.effect.OperandSize(order.size));
  if (order.effect.fetches != 0) CopyFewBytes(std::to_address(operand.end()), memory);
  order.effect.Apply(Buffer(memory), 0, order.size, operand);
  return true;
}

}  // namespace

void DirectEngine::OfferAssistance() {
  btl::sm::AssistRequest::SetHandler(btl::sm::AssistMailbox::Kind::kAccess, ApplyOrder);
}

DirectEngine::DirectEngine(btl::sm::Node& node, Setup setup)
    : node_(node), setup_(std::move(setup)), claims_(setup_.group.size()) {}

Engine::Ticket DirectEngine::Issue(const Access& access) {
  const Buffer target(setup_.bases[access.rank] + access.target.address(), access.target.count(),
                      access.target.type());
  if (setup_.dynamic_regions != nullptr && !RegionsOf(access.rank).Cover(target, 0, access.size)) {
    RaiseNotAttached(access.rank);
  }
  if (access.effect.kind == Effect::Kind::kPut || access.effect.kind == Effect::Kind::kGet) {
    Copy(access, target);
  } else {
    Modify(access, target);
  }
  return 0;
}

// A round trip to an idle target is several times quicker than a system call.
bool DirectEngine::TryAssisted(const Access& access, const Buffer& target) {
  const Effect& effect = access.effect;
  const size_t operand_size = effect.OperandSize(access.size);
  const size_t result_size = effect.fetches != 0 ? access.size : 0;
  if (!target.is_contiguous() ||
      sizeof(Order) + operand_size + result_size > btl::sm::AssistMailbox::kLargestPayload) {
    return false;
  }
  btl::sm::AssistRequest request(node_, setup_.group.Process(access.rank));
  if (!request.is_possible()) return false;
  const Order order{AddressOf(target.first_byte()), effect, static_cast<uint32_t>(access.size)};
  std::memcpy(request.payload(), &order, sizeof order);
  std::byte* operand = request.payload() + sizeof order;
  access.operand.Pack(0, {operand, operand_size});
  request.Submit(btl::sm::AssistMailbox::Kind::kAccess);
  if (!request.Await()) return false;
  access.result.Unpack(0, {operand + operand_size, result_size});
  return true;
}

void DirectEngine::Copy(const Access& access, const Buffer& target) {
  const bool puts = access.effect.kind == Effect::Kind::kPut;
  if (IsMapped(access.rank)) {
    if (puts) {
      target.CopyFrom(access.operand);
    } else {
      access.result.CopyFrom(target);
    }
    return;
  }
  if (TryAssisted(access, target)) return;
  const Direction direction = puts ? Direction::kWrite : Direction::kRead;
  const ConstBuffer& local = puts ? access.operand : access.result;
  if (local.is_contiguous()) {
    CopyAcross(direction, access.rank, target, 0, local.Span().first(access.size));
    return;
  }
  constexpr Count kBounceSize = 64 << 10;
  const ByteArray bounce(std::min(kBounceSize, access.size));
  for (Count done = 0; done < access.size; done += kBounceSize) {
    const Bytes part = bounce.bytes().first(std::min(kBounceSize, access.size - done));
    if (puts) local.Pack(done, part);
    CopyAcross(direction, access.rank, target, done, part);
    if (!puts) access.result.Unpack(done, part);
  }
}

void DirectEngine::Modify(const Access& access, const Buffer& target) {
  const Count chunk = access.size <= Count{kMaxChunk} ? access.size : access.ChunkSize();
  for (Count done = 0; done < access.size; done += chunk) {
    Atomically(access.rank, [&] {
      if (IsMapped(access.rank) || !TryAssisted(access, target))
        ModifyChunk(access, target, done, std::min(chunk, access.size - done));
    });
  }
}

void DirectEngine::ModifyChunk(const Access& access, const Buffer& target, Count offset,
                               size_t size) {
  const Effect& effect = access.effect;
  Chunk packed_operand;
  Chunk copy;
  const ConstBytes operand =
      effect.has_operand()
          ? PackedPart(access.operand, offset, effect.OperandSize(size), packed_operand)
          : ConstBytes();
  if (IsMapped(access.rank)) {
    if (effect.fetches != 0) access.result.Unpack(offset, PackedPart(target, offset, size, copy));
    effect.Apply(target, offset, size, operand);
    return;
  }
  const Bytes current = Bytes(copy).first(size);
  if (effect.fetches != 0 || effect.op != mpi::OpCode::kReplace) {
    CopyAcross(Direction::kRead, access.rank, target, offset, current);
  }
  if (effect.fetches != 0) access.result.Unpack(offset, current);
  effect.Apply(Buffer(current), 0, size, operand);
  if (effect.has_operand()) CopyAcross(Direction::kWrite, access.rank, target, offset, current);
}

void DirectEngine::CopyAcross(Direction direction, int rank, const ConstBuffer& remote,
                              Count offset, Bytes local) {
  if (local.empty()) return;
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
  if (!is_copied) {
    mpi::Raise(MPI_ERR_RMA_RANGE, "the origin buffer, or the window memory of rank ", rank,
               ", is not all mapped; was it freed?");
  }
}

const Regions& DirectEngine::RegionsOf(int rank) {
  if (rank == setup_.group.rank()) return *setup_.dynamic_regions;
  Control& control = setup_.controls[rank];
  KnownRegions& known = known_regions_[rank];
  if (known.version != control.regions_version) {
    const std::lock_guard lock(control.mutex);
    std::vector<Regions::Region> regions(control.region_count);
    const Bytes local = std::as_writable_bytes(std::span(regions));
    CopyAcross(Direction::kRead, rank, Buffer(BytesAt(control.regions_address, local.size())), 0,
               local);
    known = {control.regions_version, Regions(std::move(regions))};
  }
  return known.regions;
}

void DirectEngine::ChangeRegions(FunctionRef<void()> change) {
  Control& control = setup_.controls[setup_.group.rank()];
  const std::lock_guard lock(control.mutex);
  change();
  control.regions_address = AddressOf(setup_.dynamic_regions->all().data());
  control.region_count = setup_.dynamic_regions->all().size();
  ++control.regions_version;
}

void DirectEngine::RequestLock(int target, LockType type) {
  claims_[target] = {setup_.controls[target].lock.Request(type), false};
}

bool DirectEngine::IsLockGranted(int target) {
  Control& control = setup_.controls[target];
  PendingClaim& pending = claims_[target];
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
