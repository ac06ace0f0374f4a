#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/annex.h"
#include "base/text.h"
#include "mpi/datatype/layout.h"
#include "mpi/object/attributes.h"
#include "mpi/object/handles.h"

namespace limpid::mpi {

// What a predefined datatype is to a reduction.
enum class Primitive : uint8_t {
  kOpaque,
  kByte,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kInt128,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
  kLogical8,
  kLogical16,
  kLogical32,
  kLogical64,
  kLogical128,
  kFloat,
  kHalf,
  kDouble,
  kLongDouble,
  kQuad,
  kFloatComplex,
  kHalfComplex,
  kDoubleComplex,
  kLongDoubleComplex,
  kQuadComplex,
  kShortInt,
  kIntInt,
  kLongInt,
  kFloatInt,
  kDoubleInt,
  kLongDoubleInt,
  kFloatFloat,
  kDoubleDouble,
};

class Datatype;

// The arguments of a constructor, as MPI_Type_get_contents returns them.
struct Contents {
  int combiner = MPI_COMBINER_NAMED;
  std::vector<int> integers;
  std::vector<MPI_Aint> addresses;
  std::vector<Count> large_counts;
  std::vector<Ref<Datatype>> types;
};

// A datatype's type map, in the forms that the library needs. TypeBuilder makes one.
struct TypeMap {
  struct Part {
    Count count;
    Ref<Datatype> type;
  };

  std::shared_ptr<const Layout> layout;
  Bounds bounds;
  // From MPI_Type_create_resized, MPI_LB or MPI_UB, here or in a part.
  bool has_explicit_low = false;
  bool has_explicit_high = false;
  Count alignment = 1;
  std::vector<Part> signature;  // Empty for a basic type.
  Count element_count = 0;
  const Datatype* element = nullptr;  // The predefined type of all its data, if there is just one.
  int depth = 0;
};

class Datatype : public Object {
 public:
  using Handle = MPI_Datatype;
  static HandleTable handles;

  explicit Datatype(TypeMap map, Contents arguments = {});

  // MPI_BYTE, while the library runs.
  static Datatype& Byte() { return *Find<Datatype>(MPI_BYTE); }

  const TypeMap& map() const { return map_; }
  const Layout& layout() const { return *map_.layout; }
  Count size() const { return size_; }
  Count extent() const { return extent_; }
  Count lower_bound() const { return map_.bounds.low; }
  Bounds true_bounds() const { return true_bounds_; }
  uint64_t id() const { return id_; }  // Never reused.

  // Whether `count` of them are one block of bytes, which starts at the true lower bound.
  bool IsContiguous(Count count) const { return is_dense_ || (is_one_block_ && count <= 1); }
  bool is_dense() const { return is_dense_; }  // Any number are.

  // Makes this a type that needs no commit, and that is its own element.
  void MakeElementary(Primitive primitive);
  bool is_elementary() const { return map_.element == this; }
  Primitive primitive() const { return primitive_; }

  // The number of basic elements in `bytes` packed bytes, unless they end inside one.
  std::optional<Count> ElementsIn(Count bytes) const;
  Count SizeOfElements(Count elements) const;

  // The user's type, if this one only lays that out over an array section. Otherwise this one.
  Datatype& declared() { return laid_out ? *laid_out : *this; }

  // For messages.
  std::string Describe() const { return name.empty() ? "a derived datatype" : Printable(name); }

  const Contents contents;
  Ref<Datatype> laid_out;
  bool committed = false;
  [[no_unique_address]] mutable CheckedOnly<Annex> annex;
  std::string name;
  Attributes attributes{*this, ObjectKind::kDatatype};

 private:
  TypeMap map_;
  const Count size_;
  const Count extent_;
  const Bounds true_bounds_;
  const uint64_t id_;
  const bool is_one_block_;
  const bool is_dense_ = is_one_block_ && extent_ == size_;
  Primitive primitive_ = Primitive::kOpaque;
};

}  // namespace limpid::mpi
