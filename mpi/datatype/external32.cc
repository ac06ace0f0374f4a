#include "mpi/datatype/external32.h"

#include <bit>
#include <cfloat>

#include "mpi/datatype/basic_runs.h"

namespace limpid::mpi::external32 {
namespace {

static_assert(std::endian::native == std::endian::little);

using Wide = unsigned __int128;

// A basic type as the numbers that it consists of.
struct Scalars {
  explicit Scalars(const Datatype& basic)
      : count(IsComplex(basic) ? 2 : 1),
        native_size(basic.size() / count),
        external_size(SizeOf(basic) / count),
        is_signed(HandleOf(basic) == MPI_LONG),
        is_x87(LDBL_MANT_DIG == 64 && (basic.primitive() == Primitive::kLongDouble ||
                                       basic.primitive() == Primitive::kLongDoubleComplex)) {}

  static bool IsComplex(const Datatype& basic) {
    return basic.primitive() >= Primitive::kFloatComplex &&
           basic.primitive() <= Primitive::kQuadComplex;
  }

  Count count;
  Count native_size;
  Count external_size;
  bool is_signed;
  bool is_x87;
};

// Both formats have a sign and 15 bits of exponent. The x87 stores the leading 1 of its 64 digits.
constexpr int kQuadDigits = 112;
constexpr int kX87Digits = 63;
constexpr uint64_t kX87Fraction = (uint64_t{1} << kX87Digits) - 1;

Wide QuadFromX87(Wide value) {
  return (value >> 64 & 0xFFFF) << kQuadDigits | (value & kX87Fraction)
                                                     << (kQuadDigits - kX87Digits);
}

Wide X87FromQuad(Wide value) {
  const Wide top = value >> kQuadDigits;
  const Wide leading = ((top & 0x7FFF) + 0x7FFF) >> 15;
  return top << 64 | leading << kX87Digits | (value >> (kQuadDigits - kX87Digits) & kX87Fraction);
}

}  // namespace

Count SizeOf(const Datatype& basic) {
  MPI_Datatype handle = HandleOf(basic);
  if (handle == MPI_LONG || handle == MPI_UNSIGNED_LONG) return 4;
  return handle == MPI_WCHAR ? 2 : basic.size();
}

void Encode(const Datatype& type, Count count, ConstBytes native, Bytes external) {
  const std::byte* from = native.data();
  std::byte* to = external.data();
  ForEachBasicRun(type, count, [&](const Datatype& basic, Count repeats) {
    const Scalars scalars(basic);
    for (Count i = 0; i < repeats * scalars.count; ++i, from += scalars.native_size) {
      Wide value = 0;
      std::memcpy(&value, from, scalars.native_size);
      if (scalars.is_x87) value = QuadFromX87(value);
      const ConstBytes bytes = BytesOf(value).first(scalars.external_size);
      to = std::reverse_copy(bytes.begin(), bytes.end(), to);
    }
  });
}

void Decode(const Datatype& type, Count count, ConstBytes external, Bytes native) {
  const std::byte* from = external.data();
  std::byte* to = native.data();
  ForEachBasicRun(type, count, [&](const Datatype& basic, Count repeats) {
    const Scalars scalars(basic);
    for (Count i = 0; i < repeats * scalars.count;
         ++i, from += scalars.external_size, to += scalars.native_size) {
      Wide value = 0;
      std::reverse_copy(from, from + scalars.external_size, WritableBytesOf(value).data());
      if (scalars.is_x87) value = X87FromQuad(value);
      if (scalars.is_signed) value = static_cast<uint64_t>(int64_t{static_cast<int32_t>(value)});
      std::memcpy(to, &value, scalars.native_size);
    }
  });
}

}  // namespace limpid::mpi::external32
