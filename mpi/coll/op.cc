#include "mpi/coll/op.h"

namespace limpid::mpi {

constinit HandleTable Op::handles({"operation", "MPI_OP_NULL", 32, MPI_ERR_OP});

#define LIMPID_OP(handle, code) {handle, #handle, OpCode::code}

void Op::CreatePredefined() {
  static const struct {
    MPI_Op handle;
    const char* name;
    OpCode code;
  } kOperations[] = {
      LIMPID_OP(MPI_SUM, kSum),         LIMPID_OP(MPI_PROD, kProd),
      LIMPID_OP(MPI_MIN, kMin),         LIMPID_OP(MPI_MAX, kMax),
      LIMPID_OP(MPI_BAND, kBand),       LIMPID_OP(MPI_BOR, kBor),
      LIMPID_OP(MPI_BXOR, kBxor),       LIMPID_OP(MPI_LAND, kLand),
      LIMPID_OP(MPI_LOR, kLor),         LIMPID_OP(MPI_LXOR, kLxor),
      LIMPID_OP(MPI_MINLOC, kMinLoc),   LIMPID_OP(MPI_MAXLOC, kMaxLoc),
      LIMPID_OP(MPI_REPLACE, kReplace), LIMPID_OP(MPI_NO_OP, kNoOp),
  };
  for (const auto& each : kOperations) Predefine(each.handle, *Make<Op>(each.code, each.name));
}

}  // namespace limpid::mpi
