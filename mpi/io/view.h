#pragma once

#include "mpi/datatype/buffer.h"
#include "mpi/io/representation.h"

namespace limpid::mpi::io {

// Bytes that lie together in the file, and their place among those that an access moves.
struct Piece {
  Count end() const { return offset + size; }

  Count offset;
  Count size;
  Count packed_offset;
};

// The part of a file that a rank sees, as one stream of bytes.
class View {
 public:
  // All of it.
  View();
  // `tiling` is the filetype as the representation lays it out. Raises an error unless the
  // types make a view.
  View(Count displacement, Datatype& etype, Datatype& filetype,
       const Representation& representation, Datatype& tiling, bool is_for_writing);

  Count displacement() const { return displacement_; }
  Datatype& etype() const { return *etype_; }
  Datatype& filetype() const { return *filetype_; }
  const Representation& representation() const { return *representation_; }
  Count etype_size() const { return etype_size_; }  // In the file.
  bool has_gaps() const { return !tiling_->IsContiguous(2); }
  bool is_empty() const { return tiling_->size() == 0; }

  // The pieces of `size` bytes of the stream from `start` on. Adjacent ones are joined.
  void ForEachPiece(Count start, Count size, FunctionRef<void(const Piece&)> visit) const;

  // The same in runs of equal pieces, whose addresses are offsets in the file. None is joined.
  void ForEachRun(Count start, Count size, FunctionRef<void(const Blocks&)> visit) const;

  // These convert between offsets in etypes and bytes of the file.
  Count ByteOffsetOf(Count offset) const;
  Count FirstOffsetFrom(Count byte_offset) const;

 private:
  ConstBuffer TilesUpTo(Count end) const;

  Count displacement_ = 0;
  Ref<Datatype> etype_;
  Ref<Datatype> filetype_;
  const Representation* representation_;
  Ref<Datatype> tiling_;
  Count etype_size_ = 1;
};

}  // namespace limpid::mpi::io
