#include "memchecker/loan.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "diag/code_address.h"
#include "diag/debug/reporter.h"
#include "memchecker/guard_description.h"
#include "memchecker/shadow.h"
#include "memchecker/watching.h"

namespace limpid::memchecker {
namespace {

// Asking once about the span spares a question for each range, unless that span is mostly gaps.
bool AllRanges(const Footprint& footprint, bool (*holds)(ConstBytes)) {
  constexpr size_t kSparse = 16;
  const Bytes span = footprint.Span();
  if (span.size() / kSparse <= footprint.size() && holds(span)) return true;
  bool all = true;
  footprint.ForEach(0, footprint.size(), [&](Bytes range, size_t) { all = all && holds(range); });
  return all;
}

// Has the first range that fails reported. It does so outside the walk, whose frames would push
// the user's out of Valgrind's stack trace.
bool Demand(const Footprint& footprint, bool (*ask)(ConstBytes), bool (*require)(ConstBytes)) {
  if (!Guarding() || AllRanges(footprint, ask)) return true;
  Bytes failed;
  footprint.ForEach(0, footprint.size(), [&](Bytes range, size_t) {
    if (failed.empty() && !ask(range)) failed = range;
  });
  require(failed);
  return false;
}

// From this size on, what a receive's idle room costs under Memcheck is worth saving.
constexpr size_t kRoomy = 256 << 10;

// Within one heap block, or the static memory of one module.
bool IsSurelyMapped(ConstBytes range) {
  const Address first = AddressOf(range.data());
  if (!IsAddressable(range.first(1))) return false;
  if (const LoadedModule module = ModuleAt(first); module.name != nullptr)
    return ModuleAt(first + range.size() - 1).name == module.name;
  const ConstBytes block = Lifetime(first).HeapBlock();
  return !block.empty() && range.end() <= block.end();
}

// Memcheck marks all of a block when it is allocated, and again when it is freed.
struct {
  std::shared_ptr<std::byte[]> storage;
  size_t size = 0;
} roomy_stand_in;

// Copies up to the first byte that is not the user's: that one has been reported already.
size_t UsablePrefix(ConstBytes range, bool known_addressable) {
  return known_addressable ? range.size() : AddressablePrefix(range);
}

// Works on defined copies: a half-set buffer is no bug.
void Compare(ConstBytes now, const std::byte* before, size_t offset, ChangedBytes& difference) {
  constexpr size_t kBatch = 4096;
  std::array<std::byte, 2 * kBatch> copies;
  for (size_t done = 0; done < now.size(); done += kBatch) {
    const size_t size = std::min(kBatch, now.size() - done);
    const std::byte* a = now.data() + done;
    const std::byte* b = before + done;
    if (Tracking()) {
      a = static_cast<std::byte*>(std::memcpy(copies.data(), a, size));
      b = static_cast<std::byte*>(std::memcpy(copies.data() + size, b, size));
      MarkDefined({copies.data(), 2 * size});
    }
    if (std::memcmp(a, b, size) == 0) continue;
    for (size_t i = 0; i < size; ++i) {
      if (a[i] == b[i]) continue;
      difference.first = std::min(difference.first, offset + done + i);
      difference.last = offset + done + i;
    }
  }
}

void CompareAll(const Footprint& footprint, ConstBytes before, ChangedBytes& difference) {
  if (!Guarding() && footprint.is_contiguous() &&
      std::memcmp(footprint.Span().data(), before.data(), before.size()) == 0)
    return;
  if (Guarding() || footprint.is_contiguous()) {
    footprint.ForEach(0, before.size(), [&](Bytes range, size_t offset) {
      Compare(range, &before[offset], offset, difference);
    });
    return;
  }
  std::array<std::byte, 4096> packed;
  for (size_t done = 0; done < before.size(); done += packed.size()) {
    const Bytes now = Bytes(packed).first(std::min(packed.size(), before.size() - done));
    footprint.Pack(done, now);
    Compare(now, &before[done], done, difference);
  }
}

}  // namespace

Loan::Loan(const Footprint& footprint, Duration duration, bool writes) : footprint_(footprint) {
  const bool overlaps = ReportOverlap(writes);
  const bool will_poison = Tracking() && writes && duration == Duration::kPending;
  if (overlaps) {
    addressable_ = !Guarding();
  } else if (will_poison && footprint.is_contiguous() && footprint.size() >= kRoomy &&
             IsSurelyMapped(footprint.Span())) {
    const Inspection found = InspectByLoading(footprint.Span());
    addressable_ = found.is_addressable;
    was_defined_ = found.is_defined;
  } else {
    was_defined_ = !will_poison || AllRanges(footprint, IsDefined);
    // What is defined is addressable, which spares a second scan.
    addressable_ =
        (will_poison && was_defined_) || Demand(footprint, IsAddressable, RequireAddressable);
  }

  if (!addressable_ || overlaps) return;
  const bool is_pending = duration == Duration::kPending;
  if (is_pending) posted_ = CurrentStack();
  if (is_pending || Watching()) loan_began(terms_.emplace(footprint, writes, is_pending, posted_));
  if (!is_pending) return;
  first_byte_ = AddressOf(footprint.Span().data());
  if (!footprint.is_contiguous())
    footprint.ForEach(0, 1, [&](Bytes range, size_t) { first_byte_ = AddressOf(range.data()); });
  lifetime_.emplace(first_byte_);
  registration_.Add(footprint, *this, writes);
}

bool Loan::ReportOverlap(bool writes) {
  const auto find = [&](ConstBytes range) {
    Loan* writer = Registration::FindWriter(range);
    return writer != nullptr || !writes ? writer : Registration::FindReader(range);
  };
  if (find(footprint_.Span()) == nullptr) return false;
  Loan* other = nullptr;
  footprint_.ForEach(0, footprint_.size(), [&](Bytes range, size_t) {
    if (other == nullptr) other = find(range);
  });
  // If the other's memory is gone, this is a new object at its address, and it will say so itself.
  if (other == nullptr || !other->IsStillAlive()) return false;
  loan_overlapped(other->posted_);
  other->overlapped_ = true;
  return true;
}

void Loan::MakeStandIn() {
  if (!Guarding() && footprint_.size() <= short_storage_.size()) {
    stand_in_ = {short_storage_.data(), footprint_.size()};
    return;
  }
  storage_ = std::make_shared_for_overwrite<std::byte[]>(footprint_.size());
  stand_in_ = {storage_.get(), footprint_.size()};
}

void Loan::CopyToStandIn() {
  if (!Guarding()) {
    footprint_.Pack(0, stand_in_);
    return;
  }
  if (!addressable_) std::memset(stand_in_.data(), 0, stand_in_.size());
  footprint_.ForEach(0, stand_in_.size(), [&](Bytes range, size_t offset) {
    CopyBytes(stand_in_.data() + offset, range.first(UsablePrefix(range, addressable_)));
  });
}

bool Loan::IsStillAlive() {
  if (gone_) return false;
  const Lifetime::State state = lifetime_ ? lifetime_->Check() : Lifetime::State::kAlive;
  if (state != Lifetime::State::kAlive) ReportGone(state);
  return state == Lifetime::State::kAlive;
}

void Loan::ReportGone(Lifetime::State state) {
  gone_ = true;
  if (lifetime_) loan_outlived_memory(posted_, *lifetime_, state);
}

ReadLoan::ReadLoan(const Footprint& footprint, Duration duration)
    : Loan(footprint, duration, false) {
  if (!needs_stand_in(duration) || TryShareStandIn()) return;
  MakeStandIn();
  CopyToStandIn();
}

// A buffer that is sent to many ranks needs one copy.
bool ReadLoan::TryShareStandIn() {
  constexpr size_t kWorthSharing = 4096;
  const Bytes range = footprint_.Span();
  if (range.size() < kWorthSharing || !is_whole_and_sound()) return false;
  const auto* other = static_cast<const ReadLoan*>(Registration::FindReader(range, this));
  if (other == nullptr || !other->is_whole_and_sound()) return false;
  const Bytes theirs = other->footprint_.Span();
  if (range.begin() < theirs.begin() || range.end() > theirs.end()) return false;
  const Bytes copy = other->stand_in_.subspan(range.data() - theirs.data(), range.size());
  ChangedBytes difference;
  Compare(range, copy.data(), 0, difference);
  if (difference.first <= difference.last) return false;
  storage_ = other->storage_;
  stand_in_ = copy;
  return true;
}

bool ReadLoan::TryAbsorb(ReadLoan& other) {
  constexpr size_t kLargest = 1024;
  if (Watching() || posted_ != other.posted_ || !lifetime_ || !other.lifetime_ ||
      stand_in_.size() != other.stand_in_.size() || stand_in_.size() > kLargest ||
      !is_whole_and_sound() || !other.is_whole_and_sound() ||
      !lifetime_->EndsWith(*other.lifetime_)) {
    return false;
  }
  if (!absorbed_) absorbed_ = std::make_unique<Absorbed>();
  auto& [places, copies, stretch, stretch_registration] = *absorbed_;
  const Bytes range = other.footprint_.Span();
  places.push_back(AddressOf(range.data()));
  copies.insert(copies.end(), other.stand_in_.begin(), other.stand_in_.end());
  other.Waive();
  stretch_registration.Clear();
  if (!stretch.empty() && range.begin() <= stretch.end() && stretch.begin() <= range.end()) {
    stretch = {std::min(range.begin(), stretch.begin()), std::max(range.end(), stretch.end())};
  } else {
    if (!stretch.empty()) registration_.Add(stretch, *this, false);
    stretch = range;
  }
  stretch_registration.Add(stretch, *this, false);
  return true;
}

void ReadLoan::CompareAbsorbed() {
  const size_t size = stand_in_.size();
  for (size_t i = 0; terms_ && i < absorbed_->places.size(); ++i) {
    const Bytes range = BytesAt(absorbed_->places[i], size);
    if (Guarding() && !RequireAddressable(range)) return;
    ChangedBytes difference{.size = size};
    Compare(range, &absorbed_->copies[i * size], 0, difference);
    if (difference.first <= difference.last) loan_changed(*terms_, difference);
  }
}

bool ReadLoan::IsDefined() const {
  return !Tracking() || !addressable_ || AllRanges(footprint_, memchecker::IsDefined);
}

void ReadLoan::RequireDefined() const {
  if (addressable_)
    Demand(footprint_, memchecker::IsDefined,
           [](ConstBytes range) { return memchecker::RequireDefined(range); });
}

void ReadLoan::Return() {
  if (lifetime_ && terms_ && !overlapped_ && IsStillAlive() &&
      Demand(footprint_, IsAddressable, RequireAddressable)) {
    ChangedBytes difference{.size = stand_in_.size()};
    CompareAll(footprint_, stand_in_, difference);
    if (terms_ && difference.first <= difference.last) loan_changed(*terms_, difference);
    if (absorbed_) CompareAbsorbed();
  }
  End(0, true);
  Waive();
}

void ReadLoan::Waive() {
  End(0, false);
  lifetime_.reset();
  registration_.Clear();
  absorbed_.reset();
}

WriteLoan::WriteLoan(const Footprint& footprint, Duration duration)
    : Loan(footprint, duration, true) {
  if (needs_stand_in(duration) && !TryReuseStandIn()) MakeStandIn();
  if (Guarding() && lifetime_) Poison();
}

bool WriteLoan::TryReuseStandIn() {
  constexpr size_t kLargestKept = 64 << 20;
  const size_t size = footprint_.size();
  if (!Tracking() || size < kRoomy || size > kLargestKept || roomy_stand_in.storage.use_count() > 1)
    return false;
  if (roomy_stand_in.size < size)
    roomy_stand_in = {std::make_shared_for_overwrite<std::byte[]>(size), size};
  storage_ = roomy_stand_in.storage;
  stand_in_ = {storage_.get(), size};
  return true;
}

void WriteLoan::Poison() {
  // No-access erases definedness. A copy keeps it, and even its origins.

  if (!was_defined_) CopyToStandIn();
  size_t shortest = SIZE_MAX;
  footprint_.ForEach(0, footprint_.size(), [&](Bytes range, size_t) {
    MarkNoAccess(range);
    shortest = std::min(shortest, range.size());
  });
  poisoned_ = true;
  if (!Tracking()) return;
  const Bytes span = footprint_.Span();
  description_.emplace(DescribeGuard(span, span.size() > footprint_.size() ? shortest : 0,
                                     Kind::kPendingBufferAccess, {"posted", SiteOf(posted_)},
                                     [&] { return "buffer of a pending " + CallOf(posted_); }));
}

// A new frame or block lifts Memcheck's poison. So does mprotect, which leaves the bytes defined;
// in doubt the data is delivered.
bool WriteLoan::WasReplaced() const {
  const ConstBytes first = BytesAt(first_byte_, 1);
  if (!Tracking() || !lifetime_ || !IsAddressable(first)) return false;
  if (lifetime_->is_on_stack() || !IsDefined(first)) return true;
  NoteUnchecked("accesses to a pending buffer, after its pages were protected or mapped anew",
                posted_);
  return false;
}

bool WriteLoan::ClaimOriginInPlace(size_t size) const {
  std::vector<Bytes> undefined;
  footprint_.ForEach(0, size, [&](Bytes range, size_t) {
    if (!IsDefined(range)) undefined.push_back(range);
  });
  for (const Bytes range : undefined) ClaimOrigin(range);
  return !undefined.empty();
}

bool WriteLoan::Deliver(size_t size) {
  if (std::exchange(delivered_, true)) return false;
  description_.reset();
  registration_.Clear();
  End(size, true);
  if (!has_stand_in()) return Tracking() && ClaimOriginInPlace(size);
  if (!IsStillAlive()) return false;
  const bool has_undefined = Tracking() && !IsDefined(stand_in().first(size));
  if (has_undefined) ClaimOrigin(stand_in().first(size));
  if (poisoned_) {
    if (lifetime_ && WasReplaced()) {
      ReportGone(lifetime_->is_on_stack() ? Lifetime::State::kOutOfScope : Lifetime::State::kFreed);
      return false;
    }
    footprint_.ForEach(0, footprint_.size(), [](Bytes range, size_t) { MarkDefined(range); });
    if (!was_defined_) size = stand_in_.size();
  }
  if (!Guarding()) {
    footprint_.Unpack(stand_in().first(size));
    return false;
  }
  footprint_.ForEach(0, size, [&](Bytes range, size_t offset) {
    CopyBytes(range.data(), stand_in().subspan(offset, UsablePrefix(range, addressable_)));
  });
  return has_undefined;
}

}  // namespace limpid::memchecker
