#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "mpi/coll/launch.h"
#include "mpi/coll/op.h"
#include "mpi/datatype/buffer.h"
#include "mpi/object/foreign_call.h"

// The types in which entry points pass arguments to the bodies.

namespace limpid::osc {
class Window;
}

namespace limpid::mpi {

class Communicator;
class ErrorHandler;
class File;
class Group;
class Info;
class Session;

// Which C form of a function was called.
enum class Form : uint8_t { kInt, kLarge };

// A conversion function of MPI_Register_datarep, or of its _c form. Both may be null.
struct ConversionFunction {
  explicit ConversionFunction(MPI_Datarep_conversion_function* function) : with_int(function) {}
  explicit ConversionFunction(MPI_Datarep_conversion_function_c* function) : with_count(function) {}

  UserCallback<MPI_Datarep_conversion_function> with_int;
  UserCallback<MPI_Datarep_conversion_function_c> with_count;
};

using Buffers = std::vector<Buffer>;
using RankRange = int[3];

// An output that is an int in one form and 64 bits in the other.
class IntegerOut {
 public:
  IntegerOut() = default;  // For a form that lacks it.
  explicit IntegerOut(int& narrow) : narrow_(&narrow) {}
  explicit IntegerOut(Count& wide) : wide_(&wide) {}

  Count Get() const { return narrow_ != nullptr ? *narrow_ : *wide_; }

  bool Fits(Count value) const { return narrow_ == nullptr || value == static_cast<int>(value); }

  // Stores MPI_UNDEFINED if the value does not fit.
  void Set(Count value) const {
    if (narrow_ != nullptr) *narrow_ = Fits(value) ? static_cast<int>(value) : MPI_UNDEFINED;
    if (wide_ != nullptr) *wide_ = value;
  }

 private:
  int* narrow_ = nullptr;
  Count* wide_ = nullptr;
};

// An unchecked input array of either width.
class IntegerArray {
 public:
  IntegerArray(const int* narrow) : narrow_(narrow) {}
  IntegerArray(const Count* wide) : wide_(wide) {}

  // The first `length` elements, which must be defined.
  std::vector<Count> Read(const char* name, Count length) const;

 private:
  const int* narrow_ = nullptr;
  const Count* wide_ = nullptr;
};

// An unchecked buffer, with the names of its parameters.
struct BufferArgument {
  bool is_in_place() const { return address == MPI_IN_PLACE; }

  [[gnu::always_inline]] Buffer Check() const { return CheckTimes(1); }

  // As `copies` such buffers, one after the other.
  [[gnu::always_inline]] Buffer CheckTimes(Count copies) const {
    if constexpr (!kChecked) {
      Datatype* type = Find<Datatype>(datatype);
      if (copies > 0 && IsPlain(type, copies)) [[likely]]
        return {AddressOf(address), count * copies, *type};
    }
    return BufferArgument(*this).CheckClosely(copies);  // Only this copy need exist in memory.
  }

  // One of them, and each of them.
  Buffer CheckBlock(int index) const;
  Buffers CheckBlocks(int copies) const;

  // Empty if `peer` is MPI_PROC_NULL.
  [[gnu::always_inline]] Buffer CheckFor(int peer) const {
    return peer == MPI_PROC_NULL ? BufferArgument(*this).CheckClosely(0) : CheckTimes(1);
  }

  // Whether it is valid beyond doubt, and no array section.
  [[gnu::always_inline]] bool IsPlain(const Datatype* type, Count copies) const {
    Count total = 0;
    Count bytes = 0;
    return type != nullptr && type->committed && count >= 0 &&
           AddressOf(address) > AddressOf(MPI_IN_PLACE) &&
           !__builtin_mul_overflow(count, copies, &total) &&
           !__builtin_mul_overflow(total, type->size(), &bytes) &&
           !__builtin_mul_overflow(total, type->extent(), &bytes) &&
           (foreign::current == nullptr || foreign::current->sections == nullptr);
  }
  [[gnu::cold]] Buffer CheckClosely(Count copies) const;

  const void* address;
  Count count;
  MPI_Datatype datatype;
  const char* address_name;
  const char* count_name;
  const char* datatype_name;
};

// An unchecked buffer with a block for each rank.
struct BlocksArgument {
  bool is_in_place() const { return address == MPI_IN_PLACE; }

  Buffers Check(int ranks) const;

  const void* address;
  IntegerArray counts;
  IntegerArray displacements;
  const MPI_Datatype* datatypes;
  bool has_type_per_rank;  // Then displacements count bytes, not extents.
  const char* address_name;
  const char* counts_name;
  const char* displacements_name;
  const char* datatypes_name;
};

}  // namespace limpid::mpi
