#pragma once

#include <map>

#include "base/list.h"
#include "mpi/datatype/lending.h"
#include "osc/engine.h"

namespace limpid::osc {

// The user's buffers of one access, lent until the user learns of its local completion.
class AccessLoans : public mpi::Object {
 public:
  // May be called again.
  void End() {
    operand.End();
    expected.End();
    result.End(result_size);
    if (link_.is_linked()) {
      link_.Unlink();
      Release();
    }
  }

  mpi::LentInput operand;
  mpi::LentInput expected;
  mpi::LentOutput result;
  Count result_size = 0;

 private:
  friend class PendingLoans;

  Link<AccessLoans> link_{this};
};

// A window's loans, by target. Debug build only.
class PendingLoans {
 public:
  ~PendingLoans() { End({0, INT32_MAX}); }

  void Hold(int target, AccessLoans& loans) {
    loans.Retain();
    by_target_[target].PushBack(loans.link_);
  }

  void End(RankSpan targets) {
    for (auto entry = by_target_.lower_bound(targets.begin);
         entry != by_target_.end() && entry->first < targets.end; ++entry) {
      entry->second.ForEach([](AccessLoans& loans) { loans.End(); });
    }
  }

 private:
  std::map<int, List<AccessLoans>> by_target_;
};

}  // namespace limpid::osc
