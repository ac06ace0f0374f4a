#include "mpi/coll/kernel.h"

#include <limits>
#include <type_traits>

#include "memchecker/element_taint.h"
#include "memchecker/shadow.h"
#include "mpi/coll/half.h"
#include "mpi/events/calls.h"

namespace limpid::mpi {
namespace {

using Quad = float __attribute__((mode(TF)));
using Int128 = __int128;
using Uint128 = unsigned __int128;

template <class T>
struct Complex {
  Complex operator+(const Complex& b) const { return {real + b.real, imaginary + b.imaginary}; }
  Complex operator*(const Complex& b) const {
    return {real * b.real - imaginary * b.imaginary, real * b.imaginary + imaginary * b.real};
  }

  T real;
  T imaginary;
};

template <class Value, class Index>
struct [[gnu::packed]] Pair {
  Value value;
  Index index;
};

template <class T>
constexpr size_t kLongDoubles = std::is_same_v<T, long double>              ? 1
                                : std::is_same_v<T, Complex<long double>>   ? 2
                                : std::is_same_v<T, Pair<long double, int>> ? 1
                                                                            : 0;

template <OpCode kOp, class T>
T Combine(const T& a, const T& b) {
  using enum OpCode;
  if constexpr (kOp == kSum) return a + b;
  if constexpr (kOp == kProd) {
    if constexpr (std::is_same_v<T, uint16_t>) return unsigned{a} * b;  // As ints they overflow.
    return a * b;
  }
  if constexpr (kOp == kMin) return b < a ? b : a;
  if constexpr (kOp == kMax) return b > a ? b : a;
  if constexpr (kOp == kBand) return a & b;
  if constexpr (kOp == kBor) return a | b;
  if constexpr (kOp == kBxor) return a ^ b;
  if constexpr (kOp == kLand) return a != 0 && b != 0;
  if constexpr (kOp == kLor) return a != 0 || b != 0;
  if constexpr (kOp == kLxor) return (a != 0) != (b != 0);
  if constexpr (kOp == kMinLoc || kOp == kMaxLoc) {
    if (a.value == b.value) return b.index < a.index ? b : a;
    return (kOp == kMinLoc ? b.value < a.value : b.value > a.value) ? b : a;
  }
}

template <OpCode kOp, class T>
[[gnu::always_inline]] inline void Loop(const std::byte* left, const std::byte* right,
                                        std::byte* out, size_t size) {
  const size_t count = size / sizeof(T);
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (size_t i = 0; i < count; ++i) {
    T a;
    T b;
    std::memcpy(&a, left + i * sizeof(T), sizeof(T));
    std::memcpy(&b, right + i * sizeof(T), sizeof(T));
    b = Combine<kOp>(a, b);
    std::memcpy(out + i * sizeof(T), &b, sizeof(T));
  }
}

template <OpCode kOp, class T>
Kernel::Loop* BestLoop() {
#ifdef __x86_64__
  // Wider vectors give the same bits.
  if constexpr (!kChecked && std::is_arithmetic_v<T> && sizeof(T) >= 4 && sizeof(T) <= 8) {
    struct Wide {
      [[gnu::target("avx2")]] static void Run(const std::byte* left, const std::byte* right,
                                              std::byte* out, size_t size) {
        Loop<kOp, T>(left, right, out, size);
      }
    };
    if (__builtin_cpu_supports("avx2")) return Wide::Run;
  }
#endif
  return Loop<kOp, T>;
}

// The kernel for `op` on T, if it is one of kOps.
template <class T, OpCode... kOps>
std::optional<Kernel> Among(OpCode op) {
  Kernel::Loop* loop = nullptr;
  ((loop = op == kOps ? BestLoop<kOps, T>() : loop), ...);
  if (loop == nullptr) return std::nullopt;
  return Kernel(loop, sizeof(T), kLongDoubles<T>, op >= OpCode::kBand && op <= OpCode::kBxor);
}

using enum OpCode;

template <class T>
constexpr auto kLogical = Among<T, kLand, kLor, kLxor>;
template <class T>
constexpr auto kReal = Among<T, kSum, kProd, kMin, kMax>;
template <class T>
constexpr auto kComplex = Among<Complex<T>, kSum, kProd>;
template <class Value, class Index>
constexpr auto kLocation = Among<Pair<Value, Index>, kMinLoc, kMaxLoc>;

// Only comparisons need the sign; unsigned arithmetic wraps without undefined behaviour.
template <class T, class Unsigned = std::make_unsigned_t<T>>
std::optional<Kernel> Integer(OpCode op) {
  if (op == kMin || op == kMax) return Among<T, kMin, kMax>(op);
  return Among<Unsigned, kSum, kProd, kBand, kBor, kBxor, kLand, kLor, kLxor>(op);
}

std::optional<Kernel> Choose(OpCode op, Primitive primitive) {
  using enum Primitive;
  switch (primitive) {
    case kOpaque:
      break;
    case kByte:
      return Among<uint8_t, kBand, kBor, kBxor>(op);
    case kInt8:
      return Integer<int8_t>(op);
    case kInt16:
      return Integer<int16_t>(op);
    case kInt32:
      return Integer<int32_t>(op);
    case kInt64:
      return Integer<int64_t>(op);
    case kInt128:
      return Integer<Int128, Uint128>(op);
    case kUint8:
      return Integer<uint8_t>(op);
    case kUint16:
      return Integer<uint16_t>(op);
    case kUint32:
      return Integer<uint32_t>(op);
    case kUint64:
      return Integer<uint64_t>(op);
    case kLogical8:
      return kLogical<uint8_t>(op);
    case kLogical16:
      return kLogical<uint16_t>(op);
    case kLogical32:
      return kLogical<uint32_t>(op);
    case kLogical64:
      return kLogical<uint64_t>(op);
    case kLogical128:
      return kLogical<Uint128>(op);
    case kFloat:
      return kReal<float>(op);
    case kHalf:
      return kReal<Half>(op);
    case kDouble:
      return kReal<double>(op);
    case kLongDouble:
      return kReal<long double>(op);
    case kQuad:
      return kReal<Quad>(op);
    case kFloatComplex:
      return kComplex<float>(op);
    case kHalfComplex:
      return kComplex<Half>(op);
    case kDoubleComplex:
      return kComplex<double>(op);
    case kLongDoubleComplex:
      return kComplex<long double>(op);
    case kQuadComplex:
      return kComplex<Quad>(op);
    case kShortInt:
      return kLocation<short, int>(op);
    case kIntInt:
      return kLocation<int, int>(op);
    case kLongInt:
      return kLocation<long, int>(op);
    case kFloatInt:
      return kLocation<float, int>(op);
    case kDoubleInt:
      return kLocation<double, int>(op);
    case kLongDoubleInt:
      return kLocation<long double, int>(op);
    case kFloatFloat:
      return kLocation<float, float>(op);
    case kDoubleDouble:
      return kLocation<double, double>(op);
  }
  return std::nullopt;
}

}  // namespace

const Kernel* Kernel::LookUp(OpCode op, Primitive primitive) {
  static_assert(static_cast<size_t>(Primitive::kDoubleDouble) < kPrimitives);
  static std::array<std::array<std::optional<Kernel>, kOps>, kPrimitives> kernels;
  const std::optional<Kernel> chosen = Choose(op, primitive);
  if (!chosen) return nullptr;
  const auto row = static_cast<size_t>(primitive);
  const auto column = static_cast<size_t>(op);
  return known_.at(row).at(column) = &kernels.at(row).at(column).emplace(*chosen);
}

Kernel Kernel::For(const Op& op, const Datatype& type) {
  const Datatype* element = type.map().element;
  if (element == nullptr) {
    RaiseArgument(MPI_ERR_OP, "op", "is ", op.name, ", which needs data of one predefined type");
  }
  const Kernel* kernel = Find(op.code, element->primitive());
  if (kernel == nullptr) {
    RaiseArgument(MPI_ERR_OP, "op", "is ", op.name, ", which is not defined on ",
                  element->Describe());
  }
  events::operation_chosen(op, *element);
  return *kernel;
}

void Kernel::ApplyWithShadow(ConstBytes left, ConstBytes right, Bytes out) const {
  const auto run = [this](ConstBytes a, ConstBytes b, Bytes result) {
    loop_(a.data(), b.data(), result.data(), result.size());
  };
  // Memcheck follows bitwise operations exactly by itself.
  if (memchecker::Tracking() && !is_bitwise_) {
    constexpr size_t kUsed =
        std::numeric_limits<long double>::digits == 64 ? 10 : sizeof(long double);
    const auto is_padding = [this](size_t offset) {
      return offset / sizeof(long double) < long_doubles_ && offset % sizeof(long double) >= kUsed;
    };
    memchecker::CombineElements(left, right, out, element_size_, is_padding, run);
  } else {
    run(left, right, out);
  }
}

}  // namespace limpid::mpi
