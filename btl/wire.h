#pragma once

#include <cstring>
#include <type_traits>

#include "base/bytes.h"
#include "base/error.h"
#include "memchecker/shadow.h"

namespace limpid::btl {

// A struct with no padding, so that every byte of it on the wire is set.
template <class T>
concept WireFormat = std::has_unique_object_representations_v<T>;

// Returns the address after the header. Only payload may be undefined.
template <WireFormat Header>
std::byte* WriteHeader(std::byte* to, const Header& header) {
  std::memcpy(to, &header, sizeof header);
  if (memchecker::Tracking()) memchecker::RequireDefinedArgument({to, sizeof header});
  return to + sizeof header;
}

// Reads what a peer sent. Throws a Failure instead of reading past the end.
class Reader {
 public:
  explicit Reader(ConstBytes bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  ConstBytes rest() const { return rest_; }

  ConstBytes Take(size_t size) {
    if (size > rest_.size()) FailAtEnd(size, rest_.size());
    const ConstBytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  template <WireFormat T>
  T Read() {
    T value;
    std::memcpy(&value, Take(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] static void FailAtEnd(size_t wanted, size_t left) {
    Fail("expected ", wanted, " more bytes, but ", left, " are left");
  }

  ConstBytes rest_;
};

}  // namespace limpid::btl
