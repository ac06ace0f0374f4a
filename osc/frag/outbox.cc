#include "osc/frag/outbox.h"

#include <algorithm>

#include "btl/debug/instruments.h"
#include "mpi/datatype/layout_description.h"

namespace limpid::osc {
namespace {

constexpr size_t kCapacity = btl::kMaxFragmentSize - sizeof(wire::Header);
constexpr size_t kMaxExpectedBytes = 256 << 10;
constexpr size_t kMaxExpectedReplies = 1024;

// The target keeps descriptions until it is told to forget them all.
constexpr size_t kMaxTaughtTypes = 256;
constexpr size_t kMaxTaughtBytes = 16 << 20;

}  // namespace

void Outbox::AddAccess(const Access& access, Count offset, size_t size) {
  const Buffer& target = access.target;
  wire::Access piece{access.effect, static_cast<uint32_t>(size), 0, target.address(), access.size,
                     offset};
  if (target.is_contiguous()) {
    piece.displacement += target.type().true_bounds().low;
  } else {
    Teach(target.type());
    piece.type_id = target.type().id();
    piece.count = target.count();
  }
  const size_t operand_size = access.effect.OperandSize(size);
  const size_t size_of_headers = sizeof piece + (kChecked ? sizeof(Annotation) : 0);
  std::byte* operand =
      btl::WriteHeader(Append(wire::Record::kAccess, size_of_headers + operand_size), piece);
  if constexpr (kChecked) operand = btl::WriteHeader(operand, *access.annotation);
  if (operand_size != 0) access.operand.Pack(offset, {operand, operand_size});
  if constexpr (kChecked) {
    if (btl::Instruments::Get().recorder.follows_lives()) NotePacked(piece, *access.annotation);
  }
  unconfirmed_ = true;
  if (access.effect.fetches != 0)
    Expect({access.result, mpi::Ref(&access.result.type()), offset, size});
}

void Outbox::AddLock(LockType type) {
  btl::WriteHeader(Append(wire::Record::kLock, sizeof type), type);
  awaits_grant_ = asks_for_answer_ = true;
}

void Outbox::AddNote(ConstBytes note, bool confirms) {
  const auto size = static_cast<uint16_t>(note.size());
  CopyBytes(btl::WriteHeader(Append(wire::Record::kNote, sizeof size + size), size), note);
  if (!confirms) return;
  unconfirmed_ = true;
  AskForConfirmation();
}

void Outbox::AddUnlock() {
  Append(wire::Record::kUnlock, 0);
  unconfirmed_ = true;
}

void Outbox::AskForConfirmation() {
  if (!unconfirmed_) return;
  Append(wire::Record::kFlush, 0);
  Expect({});
}

void Outbox::Push() {
  if (used_ == 0) return;
  if constexpr (kChecked) {
    if (btl::Instruments::Get().recorder.follows_lives())
      btl::Instruments::Get().recorder.HandOver(*life_);
  }
  channel_.Send(btl::tags::kRecords, used_,
                [&](Bytes to) { CopyBytes(to.data(), records_.bytes().first(used_)); });
  if (std::exchange(asks_for_answer_, false)) question_ = channel_.endpoint.urgent_fragments();
  records_ = btl::Fragment();
  used_ = 0;
}

bool Outbox::is_congested() const {
  return channel_.endpoint.has_backlog() || expected_bytes_ > kMaxExpectedBytes ||
         expected_.size() > kMaxExpectedReplies;
}

void Outbox::OnReply(ConstBytes data) {
  if (expected_.empty() || (!data.empty() && data.size() != expected_.front().size)) {
    Fail("a target sent a reply that no access asked for");
  }
  const Expected& expected = expected_.front();
  if (!data.empty()) expected.result.Unpack(expected.offset, data);
  expected_bytes_ -= expected.size;
  expected_.pop_front();
  ++replies_received_;
  NoteAnswer();
}

void Outbox::OnGrant() {
  awaits_grant_ = false;
  NoteAnswer();
}

void Outbox::NoteAnswer() {
  if (expected_.empty() && !awaits_grant_) channel_.endpoint.NoteAnswerTo(question_);
}

std::byte* Outbox::Append(wire::Record record, size_t size) {
  if (used_ + sizeof record + size > kCapacity) Push();
  if (used_ == 0) {
    records_ = btl::Fragment(pool_, kCapacity);
    if constexpr (kChecked) {
      if (btl::Instruments::Get().recorder.follows_lives()) BeginLife();
    }
  }
  std::byte* room = btl::WriteHeader(records_.data() + used_, record);
  used_ += sizeof record + size;
  return room;
}

void Outbox::Expect(Expected expected) {
  expected_bytes_ += expected.size;
  expected_.push_back(std::move(expected));
  asks_for_answer_ = true;
  unconfirmed_ = false;
}

void Outbox::Teach(const mpi::Datatype& type) {
  if (taught_types_.contains(type.id())) return;
  if (taught_types_.size() == kMaxTaughtTypes || taught_bytes_ > kMaxTaughtBytes) {
    Append(wire::Record::kForgetTypes, 0);
    taught_types_.clear();
    taught_bytes_ = 0;
  }
  const std::vector<std::byte> description = mpi::Describe(type.layout());
  for (ConstBytes rest = description; !rest.empty();) {
    const ConstBytes bytes = rest.first(std::min(rest.size(), kMaxChunk));
    rest = rest.subspan(bytes.size());
    const wire::TypePart part{type.id(), type.extent(), static_cast<uint32_t>(bytes.size()),
                              rest.empty()};
    CopyBytes(btl::WriteHeader(Append(wire::Record::kTypePart, sizeof part + bytes.size()), part),
              bytes);
  }
  taught_types_.insert(type.id());
  taught_bytes_ += description.size();
}

}  // namespace limpid::osc
