#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/bytes.h"
#include "base/event.h"
#include "base/pinned.h"
#include "diag/call_site.h"
#include "memchecker/footprint.h"
#include "memchecker/lifetime.h"
#include "memchecker/loan_registry.h"
#include "memchecker/shadow.h"
#include "memchecker/watching.h"

// User memory that an operation borrows. Library buffers are never lent: their callbacks run
// before the user learns of completion. An operation that outlives its call works on a private
// stand-in, so progress never touches lent memory and no report depends on timing.
namespace limpid::memchecker {

// What goes wrong with loans. A StackId is the call that took the pending one.
struct ChangedBytes {
  size_t first = SIZE_MAX;
  size_t last = 0;
  size_t size = 0;  // Of the loan.
};
inline constinit Event<StackId> loan_overlapped;

inline constinit Event<StackId, const Lifetime&, Lifetime::State> loan_outlived_memory;

struct LoanTerms {
  const Footprint& footprint;
  bool writes;
  bool is_pending;
  StackId posted = 0;  // If it is pending.
  uintptr_t mark = 0;  // For a listener.
};
// Only for a sound one. The end has the packed bytes written, and whether the user has learned of
// it.
inline constinit Event<LoanTerms&> loan_began;
inline constinit Event<LoanTerms&, size_t, bool> loan_ended;
inline constinit Event<const LoanTerms&, const ChangedBytes&> loan_changed;

class Loan : Pinned {
 public:
  // Otherwise there is nothing for it to find or to keep.
  static bool HasWork(Duration duration) {
    return duration == Duration::kPending || Guarding() || Watching() || Registration::Exists();
  }

  // If it has one, the operation uses the packed stand-in instead of the user's memory.
  bool has_stand_in() const { return !stand_in_.empty(); }
  Bytes stand_in() const { return stand_in_; }

  StackId posted() const { return posted_; }
  const std::optional<Lifetime>& lifetime() const { return lifetime_; }

 protected:
  // Reports a footprint that overlaps a pending loan, or is not all addressable. `footprint`
  // outlives the loan.
  Loan(const Footprint& footprint, Duration duration, bool writes);
  ~Loan() { End(0, false); }

  void End(size_t written, bool is_learned) {
    if (!terms_) return;
    loan_ended(*terms_, written, is_learned);
    terms_.reset();
  }

  bool needs_stand_in(Duration duration) const {
    return duration == Duration::kPending || !addressable_;
  }
  void MakeStandIn();
  void CopyToStandIn();

  // Reports memory that is gone.
  bool IsStillAlive();
  void ReportGone(Lifetime::State state);

  const Footprint& footprint_;
  StackId posted_ = 0;  // Of a pending loan.
  bool addressable_ = true;
  bool overlapped_ = false;  // Then a change is no news.
  bool gone_ = false;
  bool was_defined_ = true;  // Known only of a pending one that writes.
  Address first_byte_ = 0;
  std::optional<Lifetime> lifetime_;  // Set while the loan is pending and sound.
  Bytes stand_in_;
  std::shared_ptr<std::byte[]> storage_;  // Of that, unless it is short and nothing guards it.
  std::array<std::byte, 64> short_storage_;
  Registration registration_;
  std::optional<LoanTerms> terms_;  // Until the end.

 private:
  bool ReportOverlap(bool writes);
};

// Memory that an operation reads. It stays readable, and may overlap other read loans.
class ReadLoan : public Loan {
 public:
  ReadLoan(const Footprint& footprint, Duration duration);

  bool IsDefined() const;

  // For data whose definedness will not reach the place where it is used.
  void RequireDefined() const;

  // Reports any change since the loan began. Without this call, the loan just lapses.
  void Return();

  // Ends the loan unchecked, but keeps the stand-in.
  void Waive();
  // Takes over a later loan of the same call and size, whose stand-in is needed no more, and waives
  // it. That keeps a million small ones small. Returns false if they do not go together.
  bool TryAbsorb(ReadLoan& other);

 private:
  struct Absorbed {
    std::vector<Address> places;
    std::vector<std::byte> copies;
    Bytes stretch;  // Of the latest places, which are registered as one.
    Registration stretch_registration;
  };

  bool is_whole_and_sound() const {
    return lifetime_ && terms_ && !overlapped_ && !gone_ && footprint_.is_contiguous();
  }
  bool TryShareStandIn();
  void CompareAbsorbed();

  std::unique_ptr<Absorbed> absorbed_;
};

// Memory that an operation writes. Until Deliver(), any access by the program is an error.
class WriteLoan : public Loan {
 public:
  WriteLoan(const Footprint& footprint, Duration duration);
  ~WriteLoan() {
    if (!delivered_) Deliver(0);
  }

  // Ends the loan. The first `size` packed bytes are new; the rest is as it was, defined or not.
  // Returns whether any new byte is undefined.
  bool Deliver(size_t size);

 private:
  bool TryReuseStandIn();
  void Poison();
  bool WasReplaced() const;
  bool ClaimOriginInPlace(size_t size) const;

  bool delivered_ = false;
  bool poisoned_ = false;

  std::optional<Description> description_;
};

}  // namespace limpid::memchecker
