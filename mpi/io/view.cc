#include "mpi/io/view.h"

namespace limpid::mpi::io {

namespace {

// The class is the one that ROMIO's users test for.
void RequireAscending(const Datatype& type, const char* name, bool is_for_writing) {
  Count least = 0;
  bool ascends = type.extent() >= 0;
  type.layout().Walk(0, 1, 0, 0, type.size(), [&](const Blocks& blocks) {
    const Count least_step = is_for_writing ? blocks.size : 0;
    ascends = ascends && static_cast<Count>(blocks.address) >= least &&
              (blocks.count == 1 || blocks.stride >= least_step);
    least = static_cast<Count>(blocks.At(blocks.count - 1)) + least_step;
  });
  if (!ascends) {
    RaiseArgument(MPI_ERR_IO, name, "has displacements that are negative or fall",
                  is_for_writing ? ", or that overlap in a file that can be written" : "");
  }
}

}  // namespace

View::View()
    : etype_(&Datatype::Byte()),
      filetype_(etype_),
      representation_(&Representation::Named("native")),
      tiling_(etype_) {}

View::View(Count displacement, Datatype& etype, Datatype& filetype,
           const Representation& representation, Datatype& tiling, bool is_for_writing)
    : displacement_(displacement),
      etype_(&etype),
      filetype_(&filetype),
      representation_(&representation),
      tiling_(&tiling),
      etype_size_(representation.SizeOf({0, 1, etype})) {
  if (is_empty()) return;
  if (etype_size_ == 0 || tiling.size() % etype_size_ != 0) {
    RaiseArgument(MPI_ERR_TYPE, "filetype", "has ", tiling.size(),
                  " bytes, which is no multiple of the etype's ", etype_size_);
  }
  RequireAscending(etype, "etype", is_for_writing);
  RequireAscending(tiling, "filetype", is_for_writing);
}

ConstBuffer View::TilesUpTo(Count end) const {
  const Count tiles = (end - 1) / tiling_->size() + 1;
  CheckedProduct(tiles, tiling_->size());
  tiling_->true_bounds().Repeated(displacement_, tiles, tiling_->extent());
  return {static_cast<Address>(displacement_), tiles, *tiling_};
}

void View::ForEachRun(Count start, Count size, FunctionRef<void(const Blocks&)> visit) const {
  if (size != 0 && !is_empty()) TilesUpTo(CheckedSum(start, size)).Walk(start, size, visit);
}

void View::ForEachPiece(Count start, Count size, FunctionRef<void(const Piece&)> visit) const {
  if (size == 0 || is_empty()) return;
  Piece piece{0, 0, 0};
  TilesUpTo(CheckedSum(start, size)).ForEachRange(start, size, [&](Bytes range) {
    const auto offset = static_cast<Count>(AddressOf(range.data()));
    if (offset != piece.end()) {
      if (piece.size != 0) visit(piece);
      piece = {offset, 0, piece.packed_offset + piece.size};
    }
    piece.size += std::ssize(range);
  });
  visit(piece);
}

Count View::ByteOffsetOf(Count offset) const {
  Count found = displacement_;
  ForEachPiece(CheckedProduct(offset, etype_size_), 1,
               [&](const Piece& piece) { found = piece.offset; });
  return found;
}

Count View::FirstOffsetFrom(Count byte_offset) const {
  if (is_empty() || tiling_->extent() == 0 || byte_offset <= displacement_) return 0;
  Count low = 0;
  Count high = CheckedProduct((byte_offset - displacement_) / tiling_->extent() + 1,
                              tiling_->size() / etype_size_);
  while (low < high) {
    const Count middle = low + (high - low) / 2;
    if (ByteOffsetOf(middle) < byte_offset) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace limpid::mpi::io
