#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/descriptor.h"

// Each fuzz target defines the first two functions.
namespace limpid::fuzz {

// Well-formed inputs, to start from.
std::vector<std::string> Examples();
// Throws a Failure if the input is malformed. Aborts if a promise is broken.
void Decode(std::string_view input);

// Returns whether Decode took the input. An error of any other kind, or without a text, aborts.
bool Accepts(std::string_view input);
void Require(bool holds, const char* promise);

template <class... Parts>
std::string Joined(const Parts&... parts) {
  std::string text;
  const auto add = [&]<class Part>(const Part& part) {
    if constexpr (std::is_convertible_v<Part, std::string_view>) {
      text += part;
    } else {
      text.append(reinterpret_cast<const char*>(&part), sizeof part);
    }
  };
  (add(parts), ...);
  return text;
}

inline ConstBytes BytesIn(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string TextOf(ConstBytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// A file in memory, for decoders that take a path.
class InputFile {
 public:
  explicit InputFile(std::string_view contents);
  std::string path() const;

 private:
  Descriptor file_;
};

}  // namespace limpid::fuzz
