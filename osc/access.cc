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

void Effect::Apply(const Buffer& target, Count offset, size_t size, ConstBytes operand) const {
  if (!has_operand()) return;
  if (kind != Kind::kCompareAndSwap && op == mpi::OpCode::kReplace) {
    target.Unpack(offset, operand);
    return;
  }
  std::array<std::byte, kMaxChunk> packed;
  const bool in_place = target.is_contiguous();
  const Bytes current = in_place ? target.Span().subspan(offset, size) : Bytes(packed).first(size);
  if (!in_place) target.Pack(offset, current);
  if (kind == Kind::kCompareAndSwap) {
    CompareAndSwap(current, operand);
  } else {
    const std::optional<mpi::Kernel> kernel = mpi::Kernel::Find(op, primitive);
    if (!kernel || size % kernel->element_size() != 0) Fail("an accumulate does not fit its type");
    kernel->Apply(current, operand, current);
  }
  if (!in_place) target.Unpack(offset, current);
}

}  // namespace limpid::osc
