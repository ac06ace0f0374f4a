#include "osc/frag/target.h"

#include "mpi/datatype/layout_description.h"

namespace limpid::osc {

template <class Announce>
void Target::About(const Origin& origin, const Announce& announce) {
  if constexpr (kChecked) {
    const auto send_note = [&](ConstBytes note) { origin.channel.SendNote(note); };
    announce(events::Origin{exposure_, origin.channel.peer, send_note});
  }
}

void Target::OnRecords(int origin_rank, FunctionRef<Channel()> channel, btl::Reader& reader) {
  auto known = origins_.find(origin_rank);
  if (known == origins_.end()) known = origins_.try_emplace(origin_rank, channel()).first;
  Origin& origin = known->second;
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
        origin.channel.Send(btl::tags::kReply);
        break;
      case wire::Record::kLock:
        OnLock(origin, reader.Read<LockType>());
        break;
      case wire::Record::kInsist:
        origin.insists = true;  // Perhaps while it is held back.
        if (origin.claim) origin.claim->insists = true;
        GrantLocks();
        break;
      case wire::Record::kUnlock:
        OnUnlock(origin);
        break;
      case wire::Record::kNote: {
        const ConstBytes note = reader.Take(reader.Read<uint16_t>());
        About(origin, [&](const auto& sender) { events::origin_note_arrived(sender, note); });
        break;
      }
      default:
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
    origin.channel.Send(btl::tags::kReply, access.size, [&](Bytes to) {
      memory.Pack(access.offset, to);
      effect.Apply(memory, access.offset, access.size, operand);
    });
  };
  // Where it is cheap, a piece is refused if any of its operation is outside.
  bool applied = memory.is_contiguous()
                     ? exposure_.regions.Cover(memory, 0, memory.size())
                     : exposure_.regions.Cover(memory, access.offset, access.size);
  if (!applied) {
    origin.channel.Send(btl::tags::kRejected);
  } else if constexpr (kChecked) {
    About(origin, [&](const events::Origin& sender) {
      events::Arrival arrival{sender,        effect,      annotation, memory,
                              access.offset, access.size, operand};
      events::access_arrived(arrival);
      applied = !arrival.is_refused;
      if (!applied) return;
      apply();
      events::access_applied(arrival);
    });
  } else {
    apply();
  }
  if (!applied && effect.fetches != 0) origin.channel.Send(btl::tags::kReply);
}

Buffer Target::Locate(const Origin& origin, const wire::Access& access) const {
  const Address address = exposure_.base + access.displacement;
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
  origin.insists = false;
  if (TryToQueue(origin, type)) {
    while (held_back_.remove_if(
               [this](const auto& each) { return TryToQueue(*each.first, each.second); }) != 0) {
    }
  } else {
    held_back_.emplace_back(&origin, type);
  }
  GrantLocks();
}

bool Target::TryToQueue(Origin& origin, LockType type) {
  bool is_held_back = false;
  About(origin, [&](const auto& asker) { events::lock_requested(asker, type, is_held_back); });
  if (is_held_back) return false;
  origin.claim = lock_.Request(type);
  origin.claim->insists = origin.insists;
  waiting_.push_back(&origin);
  return true;
}

void Target::OnUnlock(Origin& origin) {
  if (!origin.claim || !origin.holds_lock) Fail("an origin released a lock that it does not hold");
  const LockType type = origin.claim->type;
  About(origin, [&](const auto& holder) { events::lock_returned(holder, type); });
  lock_.Release(type);
  origin.claim.reset();
  origin.holds_lock = false;
  GrantLocks();
}

void Target::GrantLocks() {
  waiting_.remove_if([this](Origin* origin) {
    if (!origin->claim || !lock_.TryAcquire(*origin->claim)) return false;
    origin->holds_lock = true;
    const LockType type = origin->claim->type;
    About(*origin, [&](const auto& holder) { events::lock_granted(holder, type); });
    origin->channel.Send(btl::tags::kGranted);
    return true;
  });
}

}  // namespace limpid::osc
