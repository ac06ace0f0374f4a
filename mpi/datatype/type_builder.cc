#include "mpi/datatype/type_builder.h"

#include <algorithm>

namespace limpid::mpi {

TypeBuilder& TypeBuilder::AddBlocks(Count offset, Count count, Count stride, Count length,
                                    Datatype& type) {
  const TypeMap& part = type.map();
  map_.depth = std::max(map_.depth, part.depth + 1);
  if (count == 0 || length == 0) return *this;
  const Bounds added =
      part.bounds.Repeated(0, length, type.extent()).Repeated(offset, count, stride);
  of_parts_ = added.Including(of_parts_.value_or(added));
  const bool sets_bounds = rule_ != foreign::Extents::kMpich || type.is_elementary();
  if ((part.has_explicit_low || part.has_explicit_high) && sets_bounds) {
    const Bounds both = map_.bounds.Including(added);
    if (part.has_explicit_low)
      map_.bounds.low = (std::exchange(map_.has_explicit_low, true) ? both : added).low;
    if (part.has_explicit_high)
      map_.bounds.high = (std::exchange(map_.has_explicit_high, true) ? both : added).high;
  }
  if (type.size() == 0) return *this;
  if (count == 1) {
    layout_->Append(offset, length, type.extent(), part.layout);
  } else {
    auto block = std::make_shared<Layout>();
    block->Append(0, length, type.extent(), part.layout);
    layout_->Append(offset, count, stride, block);
  }
  map_.alignment = std::max(map_.alignment, part.alignment);
  AddToSignature(count * length, type);
  return *this;
}

void TypeBuilder::AddToSignature(Count count, Datatype& type) {
  const Datatype* element = type.map().element;
  map_.element = map_.signature.empty() || map_.element == element ? element : nullptr;
  map_.element_count += count * type.map().element_count;
  if (!map_.signature.empty() && map_.signature.back().type.get() == &type) {
    map_.signature.back().count += count;
  } else {
    map_.signature.push_back({count, Ref(&type)});
  }
}

// MPICH takes a lone copy of a type for that type, and pads only a struct of different ones.
bool TypeBuilder::HasDifferentParts() const {
  const auto unwrapped = [](const TypeMap::Part& part) {
    const Datatype* type = part.type.get();
    for (int kind = type->contents.combiner;
         (kind == MPI_COMBINER_DUP || kind == MPI_COMBINER_CONTIGUOUS ||
          kind == MPI_COMBINER_VECTOR || kind == MPI_COMBINER_HVECTOR) &&
         type->size() == type->contents.types.front()->size();
         kind = type->contents.combiner) {
      type = type->contents.types.front().get();
    }
    return type;
  };
  return std::ranges::adjacent_find(map_.signature, std::not_equal_to(), unwrapped) !=
         map_.signature.end();
}

TypeMap TypeBuilder::Finish() {
  const bool is_standard = rule_ == foreign::Extents::kStandard;
  const bool is_empty = is_standard ? layout_->size() == 0 : !of_parts_;
  const Bounds natural = is_standard ? layout_->bounds() : of_parts_.value_or(Bounds());
  if (!map_.has_explicit_low) map_.bounds.low = is_empty ? map_.bounds.high : natural.low;
  if (!map_.has_explicit_high) {
    map_.bounds.high = is_empty ? map_.bounds.low : natural.high;
    const bool is_padded = rule_ != foreign::Extents::kMpich || HasDifferentParts();
    const Count excess = is_padded ? map_.bounds.length() % map_.alignment : 0;
    if (excess != 0) map_.bounds.high = CheckedSum(map_.bounds.high, map_.alignment - excess);
  }
  map_.layout = std::move(layout_);
  return std::move(map_);
}

TypeMap TypeBuilder::FinishResized(Count lower_bound, Count extent) {
  map_.bounds = {lower_bound, CheckedSum(lower_bound, extent)};
  map_.has_explicit_low = map_.has_explicit_high = true;
  return Finish();
}

TypeMap SliceArray(std::span<const Slice> slices, Datatype& element) {
  Ref<Datatype> inner(&element);
  for (const Slice& slice : slices) {
    const Count extent = inner->extent();
    const Count whole = CheckedProduct(slice.dimension_size, extent);
    TypeBuilder builder;
    builder.AddBlocks(CheckedProduct(slice.start, extent), slice.count,
                      CheckedProduct(slice.stride, extent), slice.length, *inner);
    if (slice.tail != 0) {
      builder.AddBlock((slice.start + slice.count * slice.stride) * extent, slice.tail, *inner);
    }
    inner = Make<Datatype>(builder.FinishResized(0, whole));
  }
  return inner->map();
}

}  // namespace limpid::mpi
