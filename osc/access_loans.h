#pragma once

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

  void Hold(int target, AccessLoans& loans) {
    loans.Retain();
    loans.serial_ = ++last_serial_;
    by_target_[target].PushBack(loans.link_);
  }

  // Names the loans so far. Those that other threads add during a wait are not complete at its end.
  uint64_t mark() const { return last_serial_; }

  void End(RankSpan targets, uint64_t mark = UINT64_MAX) {
    for (auto entry = by_target_.lower_bound(targets.begin);
         entry != by_target_.end() && entry->first < targets.end; ++entry) {
      entry->second.ForEach([&](AccessLoans& loans) {
        if (loans.serial_ <= mark) loans.End();
      });
    }
  }

 private:
  std::map<int, List<AccessLoans>> by_target_;
  uint64_t last_serial_ = 0;
};

}  // namespace limpid::osc
