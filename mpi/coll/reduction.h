#pragma once

#include <optional>

#include "mpi/coll/kernel.h"
#include "mpi/coll/op.h"
#include "mpi/datatype/datatype.h"

namespace limpid::mpi {

// An operation, predefined or the user's, on the packed form of a datatype.
class Reduction {
 public:
  // Raises MPI_ERR_OP if the two do not go together.
  Reduction(Op& op, Datatype& type);

  bool is_commutative() const { return op_->commutative; }

  // Whether the grouping of its operands makes no difference.
  bool is_exact() const { return kernel_ && type_->map().element->primitive() < Primitive::kFloat; }

  // Data may be reduced in pieces of a multiple of this size. 0 if it must stay whole, as users'
  // functions tend to expect.
  size_t granularity() const { return kernel_ ? kernel_->element_size() : 0; }

  // `out` may be `left` or `right`. `left` comes from the lower ranks.
  void Apply(ConstBytes left, ConstBytes right, Bytes out) const;

 private:
  void ApplyUserFunction(ConstBytes left, ConstBytes right, Bytes out) const;
  void Call(Address in, Address inout, Count count) const;

  Ref<Op> op_;
  Ref<Datatype> type_;
  std::optional<Kernel> kernel_;
};

}  // namespace limpid::mpi
