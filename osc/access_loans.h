#pragma once

#include <array>
#include <map>

#include "base/list.h"
#include "mpi/datatype/lending.h"
#include "osc/engine.h"
#include "osc/events.h"

namespace limpid::osc {

// The user's buffers of one access, lent until the user learns of its local completion.
class AccessLoans : public mpi::Object {
 public:
  // May be called again.
  void End() {
    operand.End();
    expected.End();
    if (result.End(result_size)) events::undefined_result_delivered(process, access_mark);
    if (result_size != 0) events::result_delivered();
    if (link_.is_linked()) {
      link_.Unlink();
      Release();
    }
  }

  mpi::LentInput operand;
  mpi::LentInput expected;
  mpi::LentOutput result;
  Count result_size = 0;
  int process = 0;  // The target's.
  uint32_t access_mark = 0;

 private:
  friend class PendingLoans;

  Link<AccessLoans> link_{this};
  uint64_t serial_ = 0;
};

// A window's loans, by target. Debug build only.
class PendingLoans {
 public:
  ~PendingLoans() { End({0, INT32_MAX}); }

  // Loans that are `anonymous` have no request, and the engine has read their operand.
  void Hold(int target, AccessLoans& loans, bool anonymous) {
    if (anonymous && loans.result_size == 0 && TryAbsorb(target, loans)) return;
    loans.Retain();
    loans.serial_ = ++last_serial_;
    by_target_[target].PushBack(loans.link_);
  }

  // Names the loans so far. Those that other threads add during a wait are not complete at its end.
  uint64_t mark() const { return last_serial_; }

  void End(RankSpan targets, uint64_t mark = UINT64_MAX) {
    held_ = 0;
    for (auto entry = by_target_.lower_bound(targets.begin);
         entry != by_target_.end() && entry->first < targets.end; ++entry) {
      entry->second.ForEach([&](AccessLoans& loans) {
        if (loans.serial_ <= mark) loans.End();
      });
    }
  }

 private:
  // Into one of the last few, which stand for the calls in a loop's body.
  bool TryAbsorb(int target, AccessLoans& loans) {
    constexpr size_t kFew = 64;
    if (++held_ < kFew) return false;
    for (const auto& [rank, earlier] : recent_) {
      if (earlier && rank == target && earlier->operand.TryAbsorb(loans.operand)) return true;
    }
    recent_.at(next_recent_++ % recent_.size()) = {target, mpi::Ref(&loans)};
    return false;
  }

  std::map<int, List<AccessLoans>> by_target_;
  std::array<std::pair<int, mpi::Ref<AccessLoans>>, 8> recent_;
  size_t next_recent_ = 0;
  size_t held_ = 0;  // Since the last end.
  uint64_t last_serial_ = 0;
};

}  // namespace limpid::osc
