#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace limpid {

// One argument of Cat: a string or an integer.
class TextPiece {
 public:
  TextPiece(const char* text) : text_(text) {}
  TextPiece(std::string_view text) : text_(text) {}
  TextPiece(const std::string& text) : text_(text) {}
  template <std::integral T>
  TextPiece(T number) : number_(static_cast<int64_t>(number)) {}

  void AppendTo(std::string& out) const;

 private:
  std::string_view text_;
  std::optional<int64_t> number_;
};

std::string CatPieces(std::initializer_list<TextPiece> pieces);

template <class... Pieces>
std::string Cat(const Pieces&... pieces) {
  return CatPieces({pieces...});
}

std::string Hex(uint64_t value);

// With %XX for every byte but letters, digits and "-._~/", as in a URI.
std::string PercentEncoded(std::string_view text);
std::string PercentDecoded(std::string_view text);

// "1 rank", "2 ranks".
std::string Plural(int64_t count, std::string_view noun);

// With "?" for each control character, so that a name or a path cannot steer a terminal.
std::string Printable(std::string_view text, bool keeps_lines = false);

// What follows the last "/".
inline std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view Trim(std::string_view text);
std::string Lowercase(std::string_view text);

// The non-empty pieces between separators, trimmed.
std::vector<std::string_view> Split(std::string_view text, char separator);

// The whole of `text` as a decimal number.
std::optional<int64_t> ParseInteger(std::string_view text);

// The numbers of a list such as "0-3,8", in its order. Nothing if it is malformed, or has a number
// above `largest`.
std::optional<std::vector<int>> ParseNumberList(std::string_view text, int largest);

// The candidate with the least edit distance from `word`.
std::string_view Nearest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace limpid
