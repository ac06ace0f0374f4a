#include "mpi/object/error.h"

namespace limpid::mpi {

void RaisePieces(int code, std::initializer_list<TextPiece> pieces) {
  throw Error(code, CatPieces(pieces));
}

}  // namespace limpid::mpi
