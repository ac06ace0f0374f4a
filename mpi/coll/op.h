#pragma once

#include <cstdint>

#include "mpi/object/handles.h"
#include "mpi/object/user_callback.h"

namespace limpid::mpi {

// The function of MPI_Op_create, or of its _c form.
struct UserFunction {
  UserFunction() = default;
  explicit UserFunction(MPI_User_function* function) : with_int(function) {}
  explicit UserFunction(MPI_User_function_c* function) : with_count(function) {}

  UserCallback<MPI_User_function> with_int;
  UserCallback<MPI_User_function_c> with_count;
};

enum class OpCode : uint8_t {
  kSum,
  kProd,
  kMin,
  kMax,
  kBand,
  kBor,
  kBxor,
  kLand,
  kLor,
  kLxor,
  kMinLoc,
  kMaxLoc,
  kReplace,
  kNoOp,
  kUser,
};

class Op : public Object {
 public:
  using Handle = MPI_Op;
  static HandleTable handles;

  Op(OpCode predefined, const char* its_name) : code(predefined), name(its_name) {}
  Op(UserFunction user_function, bool commutes) : function(user_function), commutative(commutes) {}

  static void CreatePredefined();

  const OpCode code = OpCode::kUser;
  const char* const name = "a user's operation";
  const UserFunction function;
  const bool commutative = code < OpCode::kReplace;
};

}  // namespace limpid::mpi
