// Packing and unpacking: the walk of a layout, by copy plans where there are any.

#include "base/build.h"
#include "base/processor.h"
#include "memchecker/shadow.h"
#include "mpi/datatype/layout.h"

namespace limpid::mpi {

class Layout::Copier {
 public:
  Copier(CopyPlan::Direction direction, Bytes packed)
      : direction_(direction), next_(AddressOf(packed.data())), end_(next_ + packed.size()) {}

  void CopyRun(const Run& run, Address base, Count skip, Count length) {
    if (run.child == nullptr && length == run.count * run.size) {
      Copy({base + static_cast<Address>(run.offset), run.count, run.stride, run.size});
      return;
    }
    if (run.child == nullptr || (kChecked && memchecker::Guarding())) {
      WalkRun(run, base, skip, length, [this](const Blocks& blocks) { Copy(blocks); });
      return;
    }
    const Layout& child = *run.child;
    const CopyPlan* plan = child.PlanAfter(length);
    const Blocks copies{base + static_cast<Address>(run.offset), run.count, run.stride, run.size};
    Count index = skip / run.size;
    for (skip -= index * run.size; length != 0; skip = 0) {
      Count part = std::min(length, run.size - skip);
      Count whole = 1;
      if (plan == nullptr) {
        CopyOnce(child, copies.At(index), skip, part);
      } else if (part != run.size) {
        CopyPartByPlan(child, copies.At(index), skip, part);
      } else {
        whole = length / run.size;
        part *= whole;
        InPieces(copies.Part(index, whole), true,
                 [&](const Blocks& some) { plan->Copy(direction_, some, next_); });
      }
      index += whole;
      length -= part;
    }
  }

 private:
  static constexpr Count kAhead = 1024;

  void CopyOnce(const Layout& layout, Address base, Count skip, Count length) {
    auto run = layout.runs_.begin();
    if (skip != 0) {
      run = std::ranges::upper_bound(layout.runs_, skip, {}, &Run::packed_offset) - 1;
      skip -= run->packed_offset;
    }
    for (; length != 0; ++run, skip = 0) {
      const Count part = std::min(length, run->count * run->size - skip);
      CopyRun(*run, base, skip, part);
      length -= part;
    }
  }

  void CopyPartByPlan(const Layout& layout, Address base, Count skip, Count length) {
    const Address start = next_;
    const Count edge = std::min(length, CopyPlan::kWidest);
    Prefetch(start, start + length);
    layout.plan_->CopyInside(direction_, base, skip, skip + length, start);
    CopyOnce(layout, base, skip, edge);
    next_ = start + length - edge;
    CopyOnce(layout, base, skip + length - edge, edge);
  }

  void Copy(const Blocks& blocks) {
    InPieces(blocks, blocks.size <= kAhead / 4, [this](const Blocks& user) {
      const Blocks twin = user.PackedAt(PointerTo(next_));
      direction_ == CopyPlan::Direction::kPack ? CopyBlocks(twin, user) : CopyBlocks(user, twin);
    });
  }

  template <class CopySome>
  void InPieces(const Blocks& blocks, bool has_small_moves, const CopySome& copy) {
    const bool is_cut = has_small_moves && blocks.count * blocks.size > kAhead;
    const Count each = is_cut ? std::max<Count>(1, kAhead / blocks.size) : blocks.count;
    for (Count done = 0; done < blocks.count; done += each) {
      const Blocks some = blocks.Part(done, each);
      if (has_small_moves) Prefetch(next_, next_ + some.count * some.size + kAhead);
      copy(some);
      next_ += some.count * some.size;
    }
  }

  // The packed side is often a ring, whose lines another core has. Small moves would fetch them one
  // by one.
  void Prefetch(Address start, Address end) {
    if constexpr (kChecked) return;
    for (fetched_ = std::max(fetched_, start); fetched_ < std::min(end, end_);
         fetched_ += kCacheLine) {
      direction_ == CopyPlan::Direction::kPack ? PrefetchToWrite(PointerTo(fetched_))
                                               : PrefetchToRead(PointerTo(fetched_));
    }
  }

  const CopyPlan::Direction direction_;
  Address next_;
  const Address end_;
  Address fetched_ = 0;
};

const CopyPlan* Layout::PlanAfter(Count copied) const {
  if (copied_ >= 0) copied_ += copied;
  if (copied_ > 2 * size_) {
    plan_ = CopyPlan::For(*this);
    copied_ = -1;
  }
  return plan_.get();
}

void Layout::Copy(CopyPlan::Direction direction, Address base, Count count, Count stride,
                  Count skip, Bytes packed) const {
  Copier(direction, packed).CopyRun(Repeated(0, count, stride), base, skip, std::ssize(packed));
}

}  // namespace limpid::mpi
