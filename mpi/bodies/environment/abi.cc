#include "mpi/api/arguments.h"
#include "mpi/api/environment.h"

// The library knows Fortran's types as gfortran has them by default. A program may confirm that
// once, but cannot change it.
namespace limpid::api {

using namespace mpi;

namespace {

Ref<Info> FortranFacts() {
  Ref facts = Make<Info>();
  for (const char* type : {"logical", "integer", "real"})
    facts->Set(Cat("mpi_", type, "_size"), "4");
  facts->Set("mpi_double_precision_size", "8");
  for (const char* type :
       {"logical1", "logical2", "logical4", "logical8", "logical16", "integer1", "integer2",
        "integer4", "integer8", "integer16", "real2", "real4", "real8", "real16", "complex4",
        "complex8", "complex16", "complex32", "double_complex"}) {
    facts->Set(Cat("mpi_", type, "_supported"), "true");
  }

  return facts;
}

void RequireFirstTime(bool& was_set) {
  if (std::exchange(was_set, true))
    Raise(MPI_ERR_ABI, "these properties of Fortran have been set already");
}

// A LOGICAL is an integer that holds 0 or 1.
std::vector<std::byte> Logical(int size, bool value) {
  if (size < 1 || size > 16 || !std::has_single_bit(static_cast<unsigned>(size)))
    RaiseArgument(MPI_ERR_ARG, "logical_size", "is ", size, ", but must be 1, 2, 4, 8 or 16");
  std::vector<std::byte> bytes(size);
  (std::endian::native == std::endian::little ? bytes.front() : bytes.back()) = std::byte{value};
  return bytes;
}

std::byte* BytesIn(void* pointer, const char* name) {
  return &arg::Out(static_cast<std::byte*>(pointer), name);
}

}  // namespace

void Abi_get_version(int& abi_major, int& abi_minor) {
  abi_major = MPI_ABI_VERSION;
  abi_minor = MPI_ABI_SUBVERSION;
}

void Abi_get_info(MPI_Info& info) {
  const Ref sizes = Make<Info>();
  sizes->Set("mpi_aint_size", Cat(sizeof(MPI_Aint)));
  sizes->Set("mpi_count_size", Cat(sizeof(MPI_Count)));
  sizes->Set("mpi_offset_size", Cat(sizeof(MPI_Offset)));
  info = Publish(*sizes);
}

void Abi_get_fortran_info(MPI_Info& info) { info = Publish(*FortranFacts()); }

void Abi_set_fortran_info(const Info& info) {
  const Ref facts = FortranFacts();
  for (const auto& [key, value] : facts->entries()) {
    const std::string* given = info.Find(key);
    if (given != nullptr && key.ends_with("_size") && Trim(*given) != value)
      Raise(MPI_ERR_ABI, key, " is ", *given, ", but this library's Fortran types have ", value);
  }
  static bool was_set = false;
  RequireFirstTime(was_set);
}

void Abi_get_fortran_booleans(int logical_size, void* logical_true, void* logical_false,
                              int& is_set) {
  CopyBytes(BytesIn(logical_true, "logical_true"), Logical(logical_size, true));
  CopyBytes(BytesIn(logical_false, "logical_false"), Logical(logical_size, false));
  is_set = 1;
}

void Abi_set_fortran_booleans(int logical_size, void* logical_true, void* logical_false) {
  const auto is = [&](bool value, void* given, const char* name) {
    const std::vector<std::byte> expected = Logical(logical_size, value);
    return std::memcmp(BytesIn(given, name), expected.data(), expected.size()) == 0;
  };
  if (!is(true, logical_true, "logical_true") || !is(false, logical_false, "logical_false"))
    Raise(MPI_ERR_ABI, "in this library, .TRUE. is 1 and .FALSE. is 0");
  static bool was_set = false;
  RequireFirstTime(was_set);
}

}  // namespace limpid::api
