#pragma once

#include <string>
#include <string_view>
#include <type_traits>

namespace limpid {

inline constexpr std::string_view kVersion = "0.1.0";

#ifdef LIMPID_CHECKED
inline constexpr bool kChecked = true;
#else
inline constexpr bool kChecked = false;
#endif

inline constexpr std::string_view kBuildName = kChecked ? "debug" : "optimized";

inline std::string LibraryName() {
  return std::string(kVersion).append(" (").append(kBuildName).append(" build)");
}

// A member that exists only in the debug build. Use it under `if constexpr (kChecked)`: the
// optimized build type-checks such code, and fails to link any other use.
template <class T, bool kPresent = kChecked>
class CheckedOnly {
 public:
  T& operator*() { return value_; }
  T* operator->() { return &value_; }
  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

 private:
  T value_{};
};

template <class T>
class CheckedOnly<T, false> {
 public:
  T& operator*();
  T* operator->();
  const T& operator*() const;
  const T* operator->() const;
};

}  // namespace limpid
