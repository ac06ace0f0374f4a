#pragma once

#include <memory>
#include <vector>

#include "base/bytes.h"
#include "base/function_ref.h"
#include "mpi/datatype/copy_plan.h"
#include "mpi/datatype/count.h"

namespace limpid::mpi {

// Where a datatype's bytes lie, in packed order, with the types forgotten. Its size follows the
// constructor calls, not the number of bytes. It does not change once it is shared.
class Layout {
 public:
  // Walking recurses. A datatype adds at most two levels for each of its own.
  static constexpr int kMaxDepth = 8194;

  // `count` copies of `child` or, if that is null, of `size` contiguous bytes.
  struct Run {
    Count offset;
    Count count;
    Count stride;
    Count size;
    const Layout* child;
    Count packed_offset = 0;
  };

  void AppendBytes(Count offset, Count count, Count stride, Count size);
  void Append(Count offset, Count count, Count stride, const std::shared_ptr<const Layout>& child);

  const std::vector<Run>& runs() const { return runs_; }
  Count size() const { return size_; }
  Bounds bounds() const { return bounds_; }
  bool is_one_block() const {
    return runs_.size() == 1 && runs_[0].count == 1 && runs_[0].child == nullptr;
  }

  // The one walker, for packing, lending and RMA. Of `count` copies from `base`, `stride` apart,
  // it visits the `length` packed bytes after the first `skip`. Seeking takes logarithmic time.
  void Walk(Address base, Count count, Count stride, Count skip, Count length,
            FunctionRef<void(const Blocks&)> visit) const;

  // Between those same bytes and `packed`.
  void Copy(CopyPlan::Direction direction, Address base, Count count, Count stride, Count skip,
            Bytes packed) const;

 private:
  class Copier;

  // Once as many bytes have been copied as it takes to make one.
  const CopyPlan* PlanAfter(Count copied) const;

  Run Repeated(Count offset, Count count, Count stride) const;
  void Push(Run run);
  bool MergeIntoLast(const Run& run);
  void WalkOnce(Address base, Count skip, Count length,
                FunctionRef<void(const Blocks&)> visit) const;
  static void WalkRun(const Run& run, Address base, Count skip, Count length,
                      FunctionRef<void(const Blocks&)> visit);

  std::vector<Run> runs_;
  std::vector<std::shared_ptr<const Layout>> children_;
  Count size_ = 0;
  Bounds bounds_;
  int depth_ = 1;
  mutable std::unique_ptr<const CopyPlan> plan_;
  mutable Count copied_ = 0;  // Without a plan; negative if there will be none.
};

}  // namespace limpid::mpi
