#include "memchecker/shadow.h"

#include <valgrind/memcheck.h>

#include <algorithm>
#include <array>

#include "memchecker/address_sanitizer.h"
#include "memchecker/error_notes.h"

namespace limpid::memchecker {
namespace {

// A client request costs as much as reading the shadow of about this many bytes. Reading takes one
// request; asking takes three.
constexpr size_t kSmall = 64;

bool TryReadShadow(ConstBytes bytes, std::byte* bits) {
  constexpr unsigned kSuccess = 1;
  return VALGRIND_GET_VBITS(bytes.data(), bits, bytes.size()) == kSuccess;
}

// Valgrind's other tools ignore Memcheck's requests.
bool DetectMemcheck() {
  const int probe = 0;
  std::array<std::byte, sizeof probe> bits{};
  return TryReadShadow(BytesOf(probe), bits.data());
}

bool UnderAddressSanitizer() { return __asan_region_is_poisoned != nullptr; }

void* FirstPoisoned(ConstBytes bytes) {
  return __asan_region_is_poisoned(const_cast<std::byte*>(bytes.data()), bytes.size());
}

constexpr size_t kMaxDescriptions = 4096;
size_t descriptions = 0;

}  // namespace

const bool kUnderMemcheck = DetectMemcheck();

const bool kUnderEitherGuard = kUnderMemcheck || UnderAddressSanitizer();

bool IsDefined(ConstBytes bytes) {
  if (bytes.size() <= kSmall) {
    std::array<uint64_t, kSmall / sizeof(uint64_t)> bits{};
    if (!TryReadShadow(bytes, WritableBytesOf(bits).data())) return false;
    uint64_t undefined = 0;
    for (size_t i = 0; i * sizeof(uint64_t) < bytes.size(); ++i) undefined |= bits[i];
    return undefined == 0;
  }
  VALGRIND_DISABLE_ERROR_REPORTING;
  const Address first_undefined = VALGRIND_CHECK_MEM_IS_DEFINED(bytes.data(), bytes.size());
  VALGRIND_ENABLE_ERROR_REPORTING;
  return first_undefined == 0 && bytes.data() != nullptr;
}

size_t AddressablePrefix(ConstBytes bytes) {
  if (bytes.data() == nullptr) return 0;  // The request below gives address 0 for "none".
  if (UnderAddressSanitizer()) {
    const void* poisoned = FirstPoisoned(bytes);
    return poisoned == nullptr ? bytes.size() : AddressOf(poisoned) - AddressOf(bytes.data());
  }
  std::array<std::byte, kSmall> bits;
  if (bytes.size() <= kSmall && TryReadShadow(bytes, bits.data())) return bytes.size();
  VALGRIND_DISABLE_ERROR_REPORTING;
  const Address first_bad = VALGRIND_CHECK_MEM_IS_ADDRESSABLE(bytes.data(), bytes.size());
  VALGRIND_ENABLE_ERROR_REPORTING;
  return first_bad == 0 ? bytes.size() : first_bad - AddressOf(bytes.data());
}

bool RequireDefined(ConstBytes bytes, const char* doubt) {
  if (bytes.empty() || IsDefined(bytes)) return true;
  ReportUnmet(Need::kDefined, bytes, doubt);
  return false;
}

bool RequireAddressable(ConstBytes bytes) {
  if (void* poisoned = UnderAddressSanitizer() ? FirstPoisoned(bytes) : nullptr) {
    __asan_report_error(__builtin_return_address(0), __builtin_frame_address(0), &bytes, poisoned,
                        0, bytes.size());
    return false;
  }
  if (!Tracking() || IsAddressable(bytes)) return true;
  ReportUnmet(Need::kAddressable, bytes);
  return false;
}

// Memcheck's requests look at a byte at a time, and its loads at a word. An undefined bit of any
// word leaves one in their sum.
Inspection InspectByLoading(ConstBytes bytes) {
  constexpr size_t kRound = 16 << 10;
  const Address first = RoundUp(AddressOf(bytes.data()), sizeof(uint64_t));
  const ConstBytes head = bytes.first(std::min(bytes.size(), first - AddressOf(bytes.data())));
  const ConstBytes tail = bytes.last((bytes.size() - head.size()) % kRound);
  if (!RequireAddressable(head) || !RequireAddressable(tail)) return {false, false};
  const unsigned errors = VALGRIND_COUNT_ERRORS;
  uint64_t sum = 0;
  for (Address round = first; round != AddressOf(tail.data()); round += kRound) {
    const auto* words = reinterpret_cast<const uint64_t*>(round);
    for (size_t i = 0; i < kRound / sizeof sum; i += 4)
      sum ^= words[i] ^ words[i + 1] ^ words[i + 2] ^ words[i + 3];
    if (VALGRIND_COUNT_ERRORS != errors) return {false, false};
    // So does a word that is only partly addressable.
    if (!IsDefined(BytesOf(sum))) return {RequireAddressable(bytes), false};
  }
  return {true, IsDefined(head) && IsDefined(tail)};
}

void RequireDefinedArgument(Bytes copy) {
  // Most are a word or less, and every call has some.
  uint64_t bits = 0;
  if (copy.size() <= sizeof bits && VALGRIND_GET_VBITS(copy.data(), &bits, copy.size()) == 1 &&
      bits == 0)
    return;
  if (!RequireDefined(copy)) MarkDefined(copy);
}

void MarkDefined(ConstBytes bytes) {
  if (UnderAddressSanitizer()) __asan_unpoison_memory_region(bytes.data(), bytes.size());
  VALGRIND_MAKE_MEM_DEFINED(bytes.data(), bytes.size());
}

void MarkUndefined(ConstBytes bytes) { VALGRIND_MAKE_MEM_UNDEFINED(bytes.data(), bytes.size()); }

void MarkNoAccess(ConstBytes bytes) {
  if (UnderAddressSanitizer()) __asan_poison_memory_region(bytes.data(), bytes.size());
  VALGRIND_MAKE_MEM_NOACCESS(bytes.data(), bytes.size());
}

void MarkSharedMemoryDefined(ConstBytes bytes) {
  if (!IsDefined(bytes)) VALGRIND_MAKE_MEM_DEFINED_IF_ADDRESSABLE(bytes.data(), bytes.size());
}

void ReadShadow(ConstBytes bytes, std::byte* bits) { TryReadShadow(bytes, bits); }

void WriteShadow(ConstBytes bytes, const std::byte* bits) {
  MarkUndefined(bytes);  // Setting bits records no origin; this does.
  (void)VALGRIND_SET_VBITS(bytes.data(), bits, bytes.size());
}

void ClaimOrigin(ConstBytes bytes) {
  std::array<std::byte, 4096> bits;
  if (IsDefined(bytes)) return;
  for (size_t done = 0; done < bytes.size(); done += bits.size()) {
    const ConstBytes part = bytes.subspan(done, std::min(bits.size(), bytes.size() - done));
    if (!IsDefined(part) && TryReadShadow(part, bits.data())) WriteShadow(part, bits.data());
  }
}

void ClaimOriginOfUpdate(ConstBytes bytes) {
  ClaimOrigin(bytes);
  asm volatile("");  // Not a tail call.
}

// It reads lent memory by design, also in a library that is itself built with the sanitizer.
[[gnu::no_sanitize_address]] void Peek(ConstBytes from, std::byte* to) {
  if (UnderAddressSanitizer()) {  // It checks memcpy, but not this library's own loads.
    const volatile std::byte* source = from.data();
    for (size_t i = 0; i < from.size(); ++i) to[i] = source[i];
    return;
  }
  VALGRIND_DISABLE_ERROR_REPORTING;
  CopyBytes(to, from);
  VALGRIND_ENABLE_ERROR_REPORTING;
  MarkDefined({to, from.size()});
}

Description::Description(Address start, size_t size, const char* name) {
  if (descriptions == kMaxDescriptions) return;
  ++descriptions;
  id_ = VALGRIND_CREATE_BLOCK(start, size, name);
}

Description::~Description() {
  if (!id_) return;
  --descriptions;
  VALGRIND_DISCARD(*id_);
}

}  // namespace limpid::memchecker
