#include "mpi/coll/reduction.h"

#include <algorithm>
#include <climits>

#include "mpi/datatype/buffer.h"
#include "mpi/datatype/unpacked.h"

namespace limpid::mpi {

Reduction::Reduction(Op& op, Datatype& type) : op_(&op), type_(&type.declared()) {
  if (op.code == OpCode::kReplace || op.code == OpCode::kNoOp) {
    RaiseArgument(MPI_ERR_OP, "op", "is ", op.name, ", which is only for one-sided operations");
  }
  if (op.code != OpCode::kUser && type.size() != 0) kernel_ = Kernel::For(op, *type_);
}

void Reduction::Apply(ConstBytes left, ConstBytes right, Bytes out) const {
  if (out.empty()) return;
  if (kernel_) {
    kernel_->Apply(left, right, out);
  } else {
    ApplyUserFunction(left, right, out);
  }
}

void Reduction::ApplyUserFunction(ConstBytes left, ConstBytes right, Bytes out) const {
  const Count count = std::ssize(out) / type_->size();
  const bool packed_is_laid_out = type_->IsContiguous(2) && type_->true_bounds().low == 0;
  if (packed_is_laid_out && out.data() != left.data()) {
    if (out.data() != right.data()) CopyBytes(out.data(), right);
    Call(AddressOf(left.data()), AddressOf(out.data()), count);
    return;
  }
  const Unpacked in(left, count, *type_);
  const Unpacked inout(right, count, *type_);
  Call(in.buffer().address(), inout.buffer().address(), count);
  inout.buffer().Pack(0, out);
}

void Reduction::Call(Address in, Address inout, Count count) const {
  const UserFunction& function = op_->function;
  MPI_Datatype type = HandleOf(*type_);
  if (function.with_count) {
    function.with_count(PointerTo(in), PointerTo(inout), &count, &type);
    return;
  }
  for (Count done = 0; done < count; done += INT_MAX) {
    int length = static_cast<int>(std::min<Count>(count - done, INT_MAX));
    const Address offset = done * type_->extent();
    function.with_int(PointerTo(in + offset), PointerTo(inout + offset), &length, &type);
  }
}

}  // namespace limpid::mpi
