#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "base/build.h"
#include "base/bytes.h"

// Memcheck's view of this process's memory. Call the functions below only if Tracking().
namespace limpid::memchecker {

extern const bool kUnderMemcheck;
extern const bool kUnderEitherGuard;

// Whether Memcheck watches this process. A constant false in the optimized build.
[[gnu::always_inline]] inline bool Tracking() {
  if constexpr (kChecked) return kUnderMemcheck;
  return false;
}

// Whether Memcheck or AddressSanitizer does. The functions about addressability work with both.
[[gnu::always_inline]] inline bool Guarding() {
  if constexpr (kChecked) return kUnderEitherGuard;
  return false;
}

// Questions, which report nothing.
bool IsDefined(ConstBytes bytes);
size_t AddressablePrefix(ConstBytes bytes);
inline bool IsAddressable(ConstBytes bytes) { return AddressablePrefix(bytes) == bytes.size(); }

// Demands, which Valgrind reports if they are not met. They return whether they were.
bool RequireDefined(ConstBytes bytes, const char* doubt = "");  // As a Finding has it.
bool RequireAddressable(ConstBytes bytes);

// RequireAddressable and IsDefined in one pass, at twice the speed of either, for memory that is
// known to be mapped. Valgrind reports a byte that is not addressable as a load.
struct Inspection {
  bool is_addressable;
  bool is_defined;
};
Inspection InspectByLoading(ConstBytes bytes);

// Reports the library's own copy of an argument if it is undefined, and then defines it, so that
// one mistake makes one report.
void RequireDefinedArgument(Bytes copy);

// Also lifts MarkNoAccess.
void MarkDefined(ConstBytes bytes);
void MarkUndefined(ConstBytes bytes);
void MarkNoAccess(ConstBytes bytes);

// For memory that other processes write: they leave its shadow stale. Lent bytes stay lent.
void MarkSharedMemoryDefined(ConstBytes bytes);

// Shadow bits mirror the data bit for bit; a set bit is undefined.
void ReadShadow(ConstBytes bytes, std::byte* bits);
void WriteShadow(ConstBytes bytes, const std::byte* bits);

// Makes the current stack the origin that --track-origins gives for the undefined bytes.
void ClaimOrigin(ConstBytes bytes);

// The same for the operand of a remote access, which the launcher knows by this function's name.
void ClaimOriginOfUpdate(ConstBytes bytes);

// Copies memory whatever its state, with no report. The copy is defined.
void Peek(ConstBytes from, std::byte* to);

// While it exists, Valgrind describes an address in the bytes as inside "a `name`". Valgrind
// searches its descriptions linearly, so past some thousands a new one has no effect.
class Description {
 public:
  Description(Address start, size_t size, const char* name);
  Description(ConstBytes bytes, const char* name)
      : Description(AddressOf(bytes.data()), bytes.size(), name) {}
  Description(Description&& other) noexcept : id_(std::exchange(other.id_, std::nullopt)) {}
  Description(ConstBytes bytes, const std::string& name) : Description(bytes, name.c_str()) {}
  ~Description();

 private:
  std::optional<uintptr_t> id_;
};

}  // namespace limpid::memchecker
