#include "base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <numeric>

namespace limpid {
namespace {

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

void TextPiece::AppendTo(std::string& out) const {
  if (number_) {
    out += std::to_string(*number_);
  } else {
    out += text_;
  }
}

std::string CatPieces(std::initializer_list<TextPiece> pieces) {
  std::string text;
  for (const TextPiece& piece : pieces) piece.AppendTo(text);
  return text;
}

std::string Hex(uint64_t value) {
  std::array<char, 16> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), value, 16).ptr;
  return Cat("0x", std::string_view(digits.data(), end));
}

std::string PercentEncoded(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if ((byte < 0x80 && std::isalnum(byte) != 0) ||
        std::string_view("-._~/").find(letter) != std::string_view::npos) {
      encoded += letter;
    } else {
      encoded += {'%', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  return encoded;
}

std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '%' && i + 2 < text.size()) {
      std::from_chars(text.data() + i + 1, text.data() + i + 3, byte, 16);
      i += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

std::string Plural(int64_t count, std::string_view noun) {
  return Cat(count, " ", noun, count == 1 ? "" : "s");
}

std::string Printable(std::string_view text, bool keeps_lines) {
  std::string printable(text);
  int continuations = 0;  // That UTF-8 expects.
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool continues = (byte & 0xC0) == 0x80 && continuations != 0;
    continuations = continues ? continuations - 1 : std::max(0, std::countl_one(byte) - 1);
    // The controls from 0x80 on come as one byte, or in UTF-8 after 0xC2.
    const bool is_high = byte >= 0x80 && byte < 0xA0 && (!continues || text[i - 1] == '\xC2');
    if (is_high && continues) printable[i - 1] = '?';
    if (is_high || byte == 0x7F || (byte < ' ' && (!keeps_lines || byte != '\n')))
      printable[i] = '?';
  }
  return printable;
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    const std::string_view piece = Trim(text.substr(0, end));
    if (!piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::optional<std::vector<int>> ParseNumberList(std::string_view text, int largest) {
  std::vector<int> numbers;
  for (const std::string_view item : Split(text, ',')) {
    const size_t dash = item.find('-');
    const int64_t first = ParseInteger(item.substr(0, dash)).value_or(-1);
    const int64_t last = ParseInteger(item.substr(dash + 1)).value_or(-1);
    if (first < 0 || last < first || last > largest) return std::nullopt;
    for (int64_t number = first; number <= last; ++number)
      numbers.push_back(static_cast<int>(number));
  }
  return numbers;
}

std::string_view Nearest(std::string_view word, std::span<const std::string_view> candidates) {
  // A name that contains the word beats a short one that merely takes few edits.
  const auto cost = [&](std::string_view candidate) {
    const size_t distance = EditDistance(word, candidate);
    return candidate.find(word) == std::string_view::npos ? 4 * distance : distance;
  };
  return *std::ranges::min_element(candidates, {}, cost);
}

}  // namespace limpid
