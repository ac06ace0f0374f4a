#include "mpi/datatype/layout.h"

#include <algorithm>

namespace limpid::mpi {
namespace {

Layout::Run Densified(Layout::Run run) {
  if (run.child == nullptr && run.stride == run.size) {
    run.size = CheckedProduct(run.size, run.count);
    run.count = 1;
  }
  return run;
}

}  // namespace

void Layout::AppendBytes(Count offset, Count count, Count stride, Count size) {
  if (count != 0 && size != 0) Push(Densified({offset, count, stride, size, nullptr}));
}

void Layout::Append(Count offset, Count count, Count stride,
                    const std::shared_ptr<const Layout>& child) {
  if (count == 0 || child->size_ == 0) return;
  const Run run = child->Repeated(offset, count, stride);
  if (run.child != nullptr && (children_.empty() || children_.back() != child)) {
    if (child->depth_ == kMaxDepth) Raise(MPI_ERR_TYPE, "a layout is nested too deeply");
    depth_ = std::max(depth_, child->depth_ + 1);
    children_.push_back(child);
  }
  Push(run);
}

// Folds a repetition of a single run into one run where it can, so that copy loops get long.
Layout::Run Layout::Repeated(Count offset, Count count, Count stride) const {
  if (runs_.size() == 1) {
    const Run& only = runs_[0];
    const Count start = CheckedSum(offset, only.offset);
    if (count == 1) return {start, only.count, only.stride, only.size, only.child};
    if (only.count == 1) return Densified({start, count, stride, only.size, only.child});
    if (Count period = 0;
        !__builtin_mul_overflow(only.count, only.stride, &period) && period == stride) {
      return {start, CheckedProduct(count, only.count), only.stride, only.size, only.child};
    }
  }
  return {offset, count, stride, size_, this};
}

void Layout::Push(Run run) {
  const Bounds one = run.child == nullptr ? Bounds{0, run.size} : run.child->bounds_;
  const Bounds all = one.Repeated(run.offset, run.count, run.stride);
  bounds_ = runs_.empty() ? all : bounds_.Including(all);
  bounds_.length();  // Once that fits, so does every difference of offsets.
  run.packed_offset = size_;
  size_ = CheckedSum(size_, CheckedProduct(run.count, run.size));
  if (runs_.empty() || !MergeIntoLast(run)) runs_.push_back(run);
}

bool Layout::MergeIntoLast(const Run& run) {
  Run& last = runs_.back();
  if (run.count != 1 || run.child != last.child) return false;
  const Count step = run.offset - (last.offset + (last.count - 1) * last.stride);
  if (last.count == 1 && last.child == nullptr && step == last.size) {
    last.size += run.size;
    return true;
  }
  if (run.size != last.size || (last.count != 1 && step != last.stride)) return false;
  last.stride = step;
  ++last.count;
  return true;
}

void Layout::Walk(Address base, Count count, Count stride, Count skip, Count length,
                  FunctionRef<void(const Blocks&)> visit) const {
  if (length != 0) WalkRun(Repeated(0, count, stride), base, skip, length, visit);
}

void Layout::WalkOnce(Address base, Count skip, Count length,
                      FunctionRef<void(const Blocks&)> visit) const {
  auto run = runs_.begin();
  if (skip != 0) {
    run = std::ranges::upper_bound(runs_, skip, {}, &Run::packed_offset) - 1;
    skip -= run->packed_offset;
  }
  for (; length != 0; ++run) {
    const Count part = std::min(length, run->count * run->size - skip);
    WalkRun(*run, base, skip, part, visit);
    length -= part;
    skip = 0;
  }
}

void Layout::WalkRun(const Run& run, Address base, Count skip, Count length,
                     FunctionRef<void(const Blocks&)> visit) {
  const Blocks copies{base + static_cast<Address>(run.offset), run.count, run.stride, run.size};
  if (run.child == nullptr && length == run.count * run.size) {
    visit(copies);
    return;
  }
  Count index = skip == 0 ? 0 : skip / run.size;
  skip -= index * run.size;
  while (length != 0) {
    Count part = std::min(length, run.size - skip);
    Count whole = 1;
    if (run.child != nullptr) {
      run.child->WalkOnce(copies.At(index), skip, part, visit);
    } else {
      if (part == run.size) whole = length / run.size;
      visit({copies.At(index) + skip, whole, run.stride, part});
      part *= whole;
    }
    index += whole;
    length -= part;
    skip = 0;
  }
}

}  // namespace limpid::mpi
