#include "btl/contact.h"

#include <algorithm>
#include <cstring>

#include "base/bytes.h"
#include "base/text.h"

namespace limpid::btl {
namespace {

template <size_t kSize>
std::string TextIn(const std::array<char, kSize>& field) {
  return {field.data(), strnlen(field.data(), kSize)};
}

// MPICH's ABI has only 255 bytes for a port's name, which holds a contact. So each run of zeros
// becomes a zero and its length, and each character holds six bits.
constexpr std::string_view kDigits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

std::string Shorten(ConstBytes bytes) {
  std::string text;
  unsigned bits = 0;
  int count = 0;
  const auto add = [&](unsigned byte) {
    bits = bits << 8 | byte;
    for (count += 8; count >= 6; count -= 6) text += kDigits[bits >> (count - 6) & 63];
  };
  for (size_t i = 0; i < bytes.size();) {
    add(static_cast<unsigned>(bytes[i]));
    unsigned zeros = 0;
    while (zeros < UINT8_MAX && i + zeros < bytes.size() && bytes[i + zeros] == std::byte{0})
      ++zeros;
    if (zeros != 0) add(zeros);
    i += std::max(zeros, 1U);
  }
  if (count != 0) text += kDigits[bits << (6 - count) & 63];
  return text;
}

// `bytes` must be zeros. Returns whether the text fills them exactly.
bool Expand(std::string_view text, Bytes bytes) {
  size_t filled = 0;
  unsigned bits = 0;
  int count = 0;
  bool is_run = false;
  for (const char letter : text) {
    const size_t digit = kDigits.find(letter);
    if (digit == std::string_view::npos) return false;
    bits = bits << 6 | static_cast<unsigned>(digit);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    const auto byte = static_cast<uint8_t>(bits >> count);
    if (filled >= bytes.size()) return false;
    if (!is_run && byte != 0) bytes[filled++] = std::byte{byte};
    if (is_run) filled += byte;
    is_run = !is_run && byte == 0;
  }
  return filled == bytes.size();
}

}  // namespace

Contact Contact::FromText(std::string_view text) {
  Contact contact{};
  if (!Expand(text, WritableBytesOf(contact)) || contact.rank < 0 ||
      contact.address_count > contact.addresses.size()) {
    Fail("the address of a process is malformed, or from another version of Limpid");
  }
  return contact;
}

std::string Contact::ToText() const { return Shorten(BytesOf(*this)); }

std::string Contact::library_name() const { return TextIn(library); }

std::string Contact::host_name() const { return TextIn(host); }

}  // namespace limpid::btl
