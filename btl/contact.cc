#include "btl/contact.h"

#include <cstring>

#include "base/bytes.h"
#include "base/text.h"

namespace limpid::btl {
namespace {

template <size_t kSize>
std::string TextIn(const std::array<char, kSize>& field) {
  return {field.data(), strnlen(field.data(), kSize)};
}

}  // namespace

Contact Contact::FromText(std::string_view text) {
  Contact contact{};
  if (!ReadHexDigits(text, WritableBytesOf(contact)) || contact.rank < 0 ||
      contact.address_count > contact.addresses.size()) {
    Fail("the address of a process is malformed, or from another version of Limpid");
  }
  return contact;
}

std::string Contact::ToText() const { return HexDigits(BytesOf(*this)); }

std::string Contact::library_name() const { return TextIn(library); }

std::string Contact::host_name() const { return TextIn(host); }

}  // namespace limpid::btl
