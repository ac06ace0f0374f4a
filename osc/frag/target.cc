#include "osc/frag/target.h"

#include "mpi/datatype/layout_description.h"

namespace limpid::osc {

Target::Target([[maybe_unused]] const mpi::Group& group, Address base, const Regions& regions)
    : base_(base), regions_(regions) {
  if constexpr (kChecked) {
    *checker_ = std::make_unique<WindowChecker>(
        group.Process(group.rank()), !group.has_foreign_members(),
        BytesAt(base, regions.all().empty() ? 0 : regions.all()[0].size));
  }
}

void Target::OnRecords(int origin_rank, const Channel& channel, btl::Reader& reader) {
  Origin& origin = origins_.try_emplace(origin_rank, channel).first->second;
  while (!reader.empty()) {
    switch (const auto record = reader.Read<wire::Record>()) {
      case wire::Record::kAccess:
        OnAccess(origin, reader);
        break;
      case wire::Record::kTypePart:
        OnTypePart(origin, reader);
        break;
      case wire::Record::kForgetTypes:
        origin.types.clear();
        break;
      case wire::Record::kFlush:
        channel.Send(wire::kReply);
        break;
      case wire::Record::kLock:
        OnLock(origin, reader.Read<LockType>());
        break;
      case wire::Record::kInsist:
        if (origin.claim) origin.claim->insists = true;
        GrantLocks();
        break;
      case wire::Record::kUnlock:
        OnUnlock(origin);
        break;
      default:
        if (!OnCheckerRecord(record, origin, reader))
          Fail("an origin sent the unknown record ", static_cast<int>(record));
    }
  }
}

void Target::OnAccess(Origin& origin, btl::Reader& reader) {
  const auto access = reader.Read<wire::Access>();
  [[maybe_unused]] const Annotation annotation =
      kChecked ? reader.Read<Annotation>() : Annotation();
  const Effect& effect = access.effect;
  const Buffer memory = Locate(origin, access);
  if (effect.kind > Effect::Kind::kCompareAndSwap || access.size == 0 || access.size > kMaxChunk ||
      access.offset < 0 || access.offset > memory.size() - access.size) {
    Fail("an origin sent a malformed access");
  }
  const ConstBytes operand = reader.Take(effect.OperandSize(access.size));
  const auto apply = [&] {
    if (effect.fetches == 0) {
      effect.Apply(memory, access.offset, access.size, operand);
      return;
    }
    // The reply confirms the access, so it must not leave before the memory has changed.
    origin.channel.Send(wire::kReply, access.size, [&](Bytes to) {
      memory.Pack(access.offset, to);
      effect.Apply(memory, access.offset, access.size, operand);
    });
  };
  // Where it is cheap, a piece is refused if any of its operation is outside.
  bool applied = memory.is_contiguous() ? regions_.Cover(memory, 0, memory.size())
                                        : regions_.Cover(memory, access.offset, access.size);
  if (!applied) {
    origin.channel.Send(wire::kRejected);
  } else if constexpr (kChecked) {
    applied = checker()->OnAccess(
        origin.channel.peer, effect, annotation, memory, access.offset, access.size, operand, [&] {
          if (effect.fetches != 0 && effect.kind != Effect::Kind::kGet &&
              annotation.mode != Annotation::Mode::kActive) {
            origin.channel.SendClock(mpi::check::Checker::Get().Release());
          }
          apply();
        });
  } else {
    apply();
  }
  if (!applied && effect.fetches != 0) origin.channel.Send(wire::kReply);
}

bool Target::OnCheckerRecord([[maybe_unused]] wire::Record record,
                             [[maybe_unused]] const Origin& origin,
                             [[maybe_unused]] btl::Reader& reader) {
  if constexpr (kChecked) {
    if (record == wire::Record::kClock) {
      checker()->OnClock(origin.channel.peer, reader);
    } else {
      checker()->OnCompletion(origin.channel.peer, record == wire::Record::kFetchesCompleted);
    }
    return record <= wire::Record::kFetchesCompleted;
  }
  return false;
}

Buffer Target::Locate(const Origin& origin, const wire::Access& access) const {
  const Address address = base_ + access.displacement;
  if (access.count < 0) Fail("an origin sent a negative count");
  if (access.type_id == 0) return {address, access.count, mpi::Datatype::Byte()};
  const auto type = origin.types.find(access.type_id);
  if (type == origin.types.end()) Fail("an origin used an unknown datatype");
  mpi::CheckedProduct(access.count, type->second->size());
  return {address, access.count, *type->second};
}

void Target::OnTypePart(Origin& origin, btl::Reader& reader) {
  const auto part = reader.Read<wire::TypePart>();
  const ConstBytes bytes = reader.Take(part.size);
  std::vector<std::byte>& description = origin.partial_description;
  description.insert(description.end(), bytes.begin(), bytes.end());
  if (part.is_last == 0) return;
  mpi::TypeMap map;
  map.layout = mpi::ReadLayout(std::exchange(description, {}));
  map.bounds = {0, part.extent};
  origin.types[part.type_id] = mpi::Make<mpi::Datatype>(std::move(map));
}

void Target::OnLock(Origin& origin, LockType type) {
  if (origin.claim || type > LockType::kExclusive) Fail("an origin sent a malformed lock request");
  origin.claim = lock_.Request(type);
  waiting_.push_back(&origin);
  GrantLocks();
}

void Target::OnUnlock(Origin& origin) {
  if (!origin.claim || !origin.holds_lock) Fail("an origin released a lock that it does not hold");
  if constexpr (kChecked) checker()->OnUnlock(origin.channel.peer, origin.claim->type);
  lock_.Release(origin.claim->type);
  origin.claim.reset();
  origin.holds_lock = false;
  GrantLocks();
}

void Target::GrantLocks() {
  waiting_.remove_if([this](Origin* origin) {
    if (!origin->claim || !lock_.TryAcquire(*origin->claim)) return false;
    origin->holds_lock = true;
    if constexpr (kChecked)
      origin->channel.SendClock(checker()->OnGrant(origin->channel.peer, origin->claim->type));
    origin->channel.Send(wire::kGranted);
    return true;
  });
}

}  // namespace limpid::osc
