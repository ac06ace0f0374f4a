#include "osc/access.h"

#include <array>

#include "memchecker/element_taint.h"
#include "memchecker/shadow.h"
#include "mpi/coll/kernel.h"

namespace limpid::osc {
namespace {

void CompareAndSwap(Bytes current, ConstBytes operand) {
  const ConstBytes replacement = operand.first(current.size());
  const ConstBytes expected = operand.last(current.size());
  // Whether an undefined value was swapped is unknown, and so it stays undefined.
  if (memchecker::Tracking() && !memchecker::IsDefined(current)) {
    memchecker::CombineElements(
        replacement, current, current, current.size(), [](size_t) { return false; },
        [&](ConstBytes defined, ConstBytes old, Bytes out) {
          if (std::memcmp(old.data(), expected.data(), old.size()) == 0)
            CopyBytes(out.data(), defined);
        });
  } else if (std::memcmp(current.data(), expected.data(), current.size()) == 0) {
    CopyBytes(current.data(), replacement);
  }
}

}  // namespace

void Effect::Apply(Bytes memory, ConstBytes operand) const {
  if (kind == Kind::kCompareAndSwap) {
    CompareAndSwap(memory, operand);
  } else if (replaces()) {
    CopyBytes(memory.data(), operand);
  } else {
    const mpi::Kernel* kernel = mpi::Kernel::Find(op, primitive);
    if (kernel == nullptr || (kChecked && memory.size() % kernel->element_size() != 0))
      Fail("an accumulate does not fit its type");
    kernel->Apply(memory, operand, memory);
  }
}

void Effect::Apply(const Buffer& target, Count offset, size_t size, ConstBytes operand) const {
  if (!has_operand()) return;
  if (replaces()) {
    target.Unpack(offset, operand);
  } else if (target.is_contiguous()) {
    Apply(target.Span().subspan(offset, size), operand);
  } else {
    std::array<std::byte, kMaxChunk> packed;
    const Bytes current = Bytes(packed).first(size);
    target.Pack(offset, current);
    Apply(current, operand);
    target.Unpack(offset, current);
  }
}

}  // namespace limpid::osc
