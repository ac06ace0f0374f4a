#pragma once

#include <optional>
#include <span>

#include "mpi/datatype/datatype.h"
#include "mpi/object/foreign_call.h"

namespace limpid::mpi {

// Builds a type map from blocks of other types, with the standard's rules for bounds and padding.
class TypeBuilder {
 public:
  // Adds `count` blocks, `stride` bytes apart, of `length` consecutive copies of `type`.
  TypeBuilder& AddBlocks(Count offset, Count count, Count stride, Count length, Datatype& type);
  TypeBuilder& AddBlock(Count offset, Count length, Datatype& type) {
    return AddBlocks(offset, 1, 0, length, type);
  }

  // Call one of these once, at the end.
  TypeMap Finish();
  TypeMap FinishResized(Count lower_bound, Count extent);

 private:
  void AddToSignature(Count count, Datatype& type);
  bool HasDifferentParts() const;

  std::shared_ptr<Layout> layout_ = std::make_shared<Layout>();
  TypeMap map_;
  const foreign::Extents rule_ =
      foreign::current == nullptr ? foreign::Extents::kStandard : foreign::current->extents;
  std::optional<Bounds> of_parts_;
};

// The indices that a subarray or a distributed array takes from one dimension: `count` blocks of
// `length`, the first at `start` and the others `stride` apart, then a shorter one of `tail`.
struct Slice {
  Count dimension_size;
  Count start;
  Count length;
  Count count = 1;
  Count stride = 0;
  Count tail = 0;
};

// Part of an array of `element`, with the whole array's extent. The first slice varies fastest.
TypeMap SliceArray(std::span<const Slice> slices, Datatype& element);

}  // namespace limpid::mpi
