#include "memchecker/loan.h"

#include <valgrind/memcheck.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "memchecker/finding.h"
#include "memchecker/shadow.h"

namespace limpid::memchecker {
namespace {

// Valgrind searches its descriptions linearly. Loans past this many are guarded, but nameless.
constexpr size_t kMaxDescriptions = 4096;
size_t descriptions = 0;

// Asking once about the span spares a question for each range, unless that span is mostly gaps.
bool AllRanges(const Footprint& footprint, bool (*holds)(ConstBytes)) {
  constexpr size_t kSparse = 16;
  const Bytes span = footprint.Span();
  if (span.size() / kSparse <= footprint.size() && holds(span)) return true;
  bool all = true;
  footprint.ForEach(0, footprint.size(), [&](Bytes range, size_t) { all = all && holds(range); });
  return all;
}

// Has Valgrind report the first range that fails.
bool Demand(const Footprint& footprint, bool (*ask)(ConstBytes), bool (*require)(ConstBytes)) {
  if (!Tracking() || AllRanges(footprint, ask)) return true;
  bool met = true;
  footprint.ForEach(0, footprint.size(), [&](Bytes range, size_t) { met = met && require(range); });
  return false;
}

// Copies up to the first byte that is not the user's: that one has been reported already.
size_t UsablePrefix(ConstBytes range, bool known_addressable) {
  return known_addressable ? range.size() : AddressablePrefix(range);
}

struct Difference {
  size_t first = SIZE_MAX;
  size_t last = 0;
};

// Works on defined copies: a half-set buffer is no bug.
void Compare(ConstBytes now, const std::byte* before, size_t offset, Difference& difference) {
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

}  // namespace

Loan::Loan(const Footprint& footprint, Term term)
    : footprint_(footprint), addressable_(Demand(footprint, IsAddressable, RequireAddressable)) {
  if (term == Term::kPending || !addressable_) stand_in_ = ByteArray(footprint.size());
  if (term == Term::kPending && addressable_) {
    footprint.ForEach(0, 1, [&](Bytes range, size_t) { first_byte_ = AddressOf(range.data()); });
    lifetime_.emplace(first_byte_);
  }
}

void Loan::CopyToStandIn() {
  if (!addressable_) std::memset(stand_in_.data(), 0, stand_in_.size());
  footprint_.ForEach(0, stand_in_.size(), [&](Bytes range, size_t offset) {
    CopyBytes(stand_in_.data() + offset, range.first(UsablePrefix(range, addressable_)));
  });
}

bool Loan::IsStillAlive() const {
  const Lifetime::State state = lifetime_ ? lifetime_->Check() : Lifetime::State::kAlive;
  if (state != Lifetime::State::kAlive) ReportGone(state);
  return state == Lifetime::State::kAlive;
}

void Loan::ReportGone(Lifetime::State state) const {
  const bool freed = state == Lifetime::State::kFreed;
  Report({freed ? "buffer-freed" : "buffer-out-of-scope",
          Cat("the buffer of a pending ", posted_.function,
              freed ? " was freed" : " went out of scope"),
          {{"posted", posted_}, {"noticed", current_call}},
          "A buffer must live until its operation is complete."});
}

ReadLoan::ReadLoan(const Footprint& footprint, Term term) : Loan(footprint, term) {
  if (has_stand_in()) CopyToStandIn();
}

void ReadLoan::RequireDefined() const {
  if (addressable_) Demand(footprint_, IsDefined, memchecker::RequireDefined);
}

void ReadLoan::Return() {
  if (!lifetime_) return;
  if (IsStillAlive() && Demand(footprint_, IsAddressable, RequireAddressable)) {
    Difference difference;
    footprint_.ForEach(0, stand_in_.size(), [&](Bytes range, size_t offset) {
      Compare(range, stand_in_.data() + offset, offset, difference);
    });
    if (difference.first <= difference.last) {
      Report({"buffer-changed",
              Cat("the buffer of a pending ", posted_.function, " was changed (bytes ",
                  difference.first, "-", difference.last, " of ", stand_in_.size(), ")"),
              {{"posted", posted_}, {"noticed", current_call}},
              "A send or origin buffer must stay unchanged until its operation is complete."});
    }
  }
  lifetime_.reset();
}

WriteLoan::WriteLoan(const Footprint& footprint, Term term) : Loan(footprint, term) {
  if (Tracking() && lifetime_) Poison();
}

void WriteLoan::Poison() {
  // No-access erases definedness. A copy keeps it, and even its origins.
  was_defined_ = AllRanges(footprint_, IsDefined);
  if (!was_defined_) CopyToStandIn();
  footprint_.ForEach(0, footprint_.size(), [](Bytes range, size_t) { MarkNoAccess(range); });
  poisoned_ = true;
  if (descriptions < kMaxDescriptions) {
    ++descriptions;
    const std::string name = Cat("buffer of a pending ", posted_.function);
    const Bytes span = footprint_.Span();
    description_ = VALGRIND_CREATE_BLOCK(span.data(), span.size(), name.c_str());
  }
}

void WriteLoan::Unpoison() {
  footprint_.ForEach(0, footprint_.size(), [](Bytes range, size_t) { MarkDefined(range); });
}

void WriteLoan::Deliver(size_t size) {
  if (std::exchange(delivered_, true)) return;
  if (description_) {
    VALGRIND_DISCARD(*description_);
    --descriptions;
  }
  if (!has_stand_in()) {
    if (Tracking()) footprint_.ForEach(0, size, [](Bytes range, size_t) { ClaimOrigin(range); });
    return;
  }
  if (!IsStillAlive()) return;
  if (Tracking()) ClaimOrigin(stand_in().first(size));
  if (poisoned_) {
    if (IsAddressable(BytesAt(first_byte_, 1))) {  // Only a new frame or block lifts the poison.
      ReportGone(lifetime_->is_on_stack() ? Lifetime::State::kOutOfScope : Lifetime::State::kFreed);
      return;
    }
    Unpoison();
    if (!was_defined_) size = stand_in_.size();
  }
  footprint_.ForEach(0, size, [&](Bytes range, size_t offset) {
    CopyBytes(range.data(), stand_in().subspan(offset, UsablePrefix(range, addressable_)));
  });
}

}  // namespace limpid::memchecker
