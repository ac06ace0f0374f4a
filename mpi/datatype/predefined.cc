#include "mpi/datatype/predefined.h"

#include "mpi/datatype/type_builder.h"

namespace limpid::mpi {
namespace {

static_assert(sizeof(long) == 8 && sizeof(wchar_t) == 4, "Limpid needs 64-bit Linux");

struct Basic {
  MPI_Datatype handle;
  const char* name;
  Count size;
  Count alignment;
  Primitive primitive;
};

#define LIMPID_BASIC(handle, c_type, primitive) \
  {handle, #handle, sizeof(c_type), alignof(c_type), Primitive::primitive}

const Basic kBasics[] = {
    LIMPID_BASIC(MPI_AINT, MPI_Aint, kInt64),
    LIMPID_BASIC(MPI_COUNT, MPI_Count, kInt64),
    LIMPID_BASIC(MPI_OFFSET, MPI_Offset, kInt64),
    LIMPID_BASIC(MPI_PACKED, char, kOpaque),
    LIMPID_BASIC(MPI_BYTE, char, kByte),
    LIMPID_BASIC(MPI_CHAR, char, kInt8),
    LIMPID_BASIC(MPI_SIGNED_CHAR, char, kInt8),
    LIMPID_BASIC(MPI_UNSIGNED_CHAR, char, kUint8),
    LIMPID_BASIC(MPI_WCHAR, wchar_t, kInt32),
    LIMPID_BASIC(MPI_SHORT, short, kInt16),
    LIMPID_BASIC(MPI_INT, int, kInt32),
    LIMPID_BASIC(MPI_LONG, long, kInt64),
    LIMPID_BASIC(MPI_LONG_LONG_INT, long long, kInt64),
    LIMPID_BASIC(MPI_UNSIGNED_SHORT, short, kUint16),
    LIMPID_BASIC(MPI_UNSIGNED, int, kUint32),
    LIMPID_BASIC(MPI_UNSIGNED_LONG, long, kUint64),
    LIMPID_BASIC(MPI_UNSIGNED_LONG_LONG, long long, kUint64),
    LIMPID_BASIC(MPI_INT8_T, int8_t, kInt8),
    LIMPID_BASIC(MPI_INT16_T, int16_t, kInt16),
    LIMPID_BASIC(MPI_INT32_T, int32_t, kInt32),
    LIMPID_BASIC(MPI_INT64_T, int64_t, kInt64),
    LIMPID_BASIC(MPI_UINT8_T, uint8_t, kUint8),
    LIMPID_BASIC(MPI_UINT16_T, uint16_t, kUint16),
    LIMPID_BASIC(MPI_UINT32_T, uint32_t, kUint32),
    LIMPID_BASIC(MPI_UINT64_T, uint64_t, kUint64),
    LIMPID_BASIC(MPI_FLOAT, float, kFloat),
    LIMPID_BASIC(MPI_DOUBLE, double, kDouble),
    LIMPID_BASIC(MPI_LONG_DOUBLE, long double, kLongDouble),
    LIMPID_BASIC(MPI_C_BOOL, bool, kLogical8),
    LIMPID_BASIC(MPI_CXX_BOOL, bool, kLogical8),
    LIMPID_BASIC(MPI_C_COMPLEX, float[2], kFloatComplex),
    LIMPID_BASIC(MPI_C_DOUBLE_COMPLEX, double[2], kDoubleComplex),
    LIMPID_BASIC(MPI_C_LONG_DOUBLE_COMPLEX, long double[2], kLongDoubleComplex),
    LIMPID_BASIC(MPI_CXX_FLOAT_COMPLEX, float[2], kFloatComplex),
    LIMPID_BASIC(MPI_CXX_DOUBLE_COMPLEX, double[2], kDoubleComplex),
    LIMPID_BASIC(MPI_CXX_LONG_DOUBLE_COMPLEX, long double[2], kLongDoubleComplex),
    LIMPID_BASIC(MPI_CHARACTER, char, kOpaque),
    LIMPID_BASIC(MPI_LOGICAL, int, kLogical32),
    LIMPID_BASIC(MPI_INTEGER, int, kInt32),
    LIMPID_BASIC(MPI_REAL, float, kFloat),
    LIMPID_BASIC(MPI_DOUBLE_PRECISION, double, kDouble),
    LIMPID_BASIC(MPI_COMPLEX, float[2], kFloatComplex),
    LIMPID_BASIC(MPI_DOUBLE_COMPLEX, double[2], kDoubleComplex),
    LIMPID_BASIC(MPI_LOGICAL1, int8_t, kLogical8),
    LIMPID_BASIC(MPI_LOGICAL2, int16_t, kLogical16),
    LIMPID_BASIC(MPI_LOGICAL4, int32_t, kLogical32),
    LIMPID_BASIC(MPI_LOGICAL8, int64_t, kLogical64),
    LIMPID_BASIC(MPI_LOGICAL16, __int128, kLogical128),
    LIMPID_BASIC(MPI_INTEGER1, int8_t, kInt8),
    LIMPID_BASIC(MPI_INTEGER2, int16_t, kInt16),
    LIMPID_BASIC(MPI_INTEGER4, int32_t, kInt32),
    LIMPID_BASIC(MPI_INTEGER8, int64_t, kInt64),
    LIMPID_BASIC(MPI_INTEGER16, __int128, kInt128),
    LIMPID_BASIC(MPI_REAL2, int16_t, kHalf),
    LIMPID_BASIC(MPI_REAL4, float, kFloat),
    LIMPID_BASIC(MPI_REAL8, double, kDouble),
    LIMPID_BASIC(MPI_REAL16, __int128, kQuad),
    LIMPID_BASIC(MPI_COMPLEX4, int16_t[2], kHalfComplex),
    LIMPID_BASIC(MPI_COMPLEX8, float[2], kFloatComplex),
    LIMPID_BASIC(MPI_COMPLEX16, double[2], kDoubleComplex),
    LIMPID_BASIC(MPI_COMPLEX32, __int128[2], kQuadComplex),
    // Those of other ABIs, at values that the standard's leaves free.
    {HandleCast<MPI_Datatype>(uintptr_t{586}), "MPIX_C_FLOAT16", 2, 2, Primitive::kHalf},
    {HandleCast<MPI_Datatype>(uintptr_t{591}), "MPIX_BFLOAT16", 2, 2, Primitive::kOpaque},
    {HandleCast<MPI_Datatype>(uintptr_t{595}), "MPIX_C_SHORT_FLOAT_COMPLEX", 4, 2,
     Primitive::kHalfComplex},
};

std::vector<Datatype*> parameterized_types;

void Define(MPI_Datatype handle, const char* name, TypeMap map, Primitive primitive) {
  const Ref type = Make<Datatype>(std::move(map));
  type->name = name;
  type->MakeElementary(primitive);
  Predefine(handle, *type);
}

void DefineBasic(const Basic& basic) {
  auto layout = std::make_shared<Layout>();
  layout->AppendBytes(0, 1, 0, basic.size);
  TypeMap map;
  map.layout = std::move(layout);
  map.bounds = {0, basic.size};
  map.alignment = basic.alignment;
  map.element_count = 1;
  Define(basic.handle, basic.name, std::move(map), basic.primitive);
}

void DefineMarker(MPI_Datatype handle, const char* name, bool TypeMap::* bound) {
  TypeMap map = TypeBuilder().Finish();
  map.*bound = true;
  Define(handle, name, std::move(map), Primitive::kOpaque);
}

void DefinePair(MPI_Datatype handle, const char* name, MPI_Datatype value_type,
                MPI_Datatype index_type, Primitive primitive) {
  Datatype& value = *Find<Datatype>(value_type);
  Datatype& index = *Find<Datatype>(index_type);
  TypeBuilder builder;
  builder.AddBlock(0, 1, value).AddBlock(RoundUp(value.size(), index.map().alignment), 1, index);
  Define(handle, name, builder.Finish(), primitive);
}

}  // namespace

#define LIMPID_PAIR(handle, value, index, primitive) \
  DefinePair(handle, #handle, value, index, Primitive::primitive)

void CreatePredefinedDatatypes() {
  for (const Basic& basic : kBasics) DefineBasic(basic);

  LIMPID_PAIR(MPI_FLOAT_INT, MPI_FLOAT, MPI_INT, kFloatInt);
  LIMPID_PAIR(MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT, kDoubleInt);
  LIMPID_PAIR(MPI_LONG_INT, MPI_LONG, MPI_INT, kLongInt);
  LIMPID_PAIR(MPI_2INT, MPI_INT, MPI_INT, kIntInt);
  LIMPID_PAIR(MPI_SHORT_INT, MPI_SHORT, MPI_INT, kShortInt);
  LIMPID_PAIR(MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT, kLongDoubleInt);
  LIMPID_PAIR(MPI_2REAL, MPI_REAL, MPI_REAL, kFloatFloat);
  LIMPID_PAIR(MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, kDoubleDouble);
  LIMPID_PAIR(MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER, kIntInt);

  DefineMarker(MPI_LB, "MPI_LB", &TypeMap::has_explicit_low);
  DefineMarker(MPI_UB, "MPI_UB", &TypeMap::has_explicit_high);
}

void DestroyDatatypes() {
  parameterized_types = std::vector<Datatype*>();
  Datatype::handles.Clear();
}

Datatype& ParameterizedType(MPI_Datatype model, Contents arguments) {
  for (Datatype* type : parameterized_types) {
    const Contents& known = type->contents;
    if (known.combiner == arguments.combiner && known.integers == arguments.integers) return *type;
  }
  const Datatype& like = *Find<Datatype>(model);
  const Ref type = Make<Datatype>(like.map(), std::move(arguments));
  type->MakeElementary(like.primitive());
  Publish(*type);  // The library's own handle keeps it alive.
  return *parameterized_types.emplace_back(type.get());
}

}  // namespace limpid::mpi
