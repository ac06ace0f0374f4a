#include "mpi/front/texts.h"

#include <algorithm>

namespace limpid::front {
namespace {

constexpr std::string_view kUnwrittenText = "\xFF\xFE";

std::string Trimmed(const char* user, size_t length, TextIn::Lead lead = TextIn::Lead::kDropped) {
  std::string_view text(user, length);
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  if (lead == TextIn::Lead::kDropped && !text.empty())
    text.remove_prefix(text.find_first_not_of(' '));
  return std::string(text);
}

}  // namespace

TextIn::TextIn(const char* user, size_t length, Lead lead) : text_(Trimmed(user, length, lead)) {}

TextOut::TextOut(const Entry& entry, char* user, size_t capacity, int* length)
    : is_fortran_(entry.dialect.is_fortran), user_(user), capacity_(capacity), length_(length) {
  room_[kUnwrittenText.copy(room_.data(), room_.size())] = '\0';
}

TextOut::~TextOut() {
  const std::string_view text = room_.data();
  if (text == kUnwrittenText) return;
  const size_t copied = text.copy(user_, is_fortran_ ? capacity_ : capacity_ - 1);
  std::fill_n(user_ + copied, is_fortran_ ? capacity_ - copied : 1, is_fortran_ ? ' ' : '\0');
  if (length_ != nullptr) *length_ = static_cast<int>(copied);
}

TextLists::TextLists(const char* user, size_t length, int programs) : rows_(1) {
  for (int i = 0; i < programs; ++i) rows_[0].push_back(Trimmed(user + i * length, length));
  Link();
}

TextLists::TextLists(const Entry& entry, const char* user, size_t length, int programs) {
  if (entry.In(ValueClass::kIgnored, WordOf(user)) == 0) return;
  for (int i = 0; i < programs; ++i) {
    std::vector<std::string>& row = rows_.emplace_back();
    for (const char* next = user + i * length; !Trimmed(next, length).empty();
         next += programs * length)
      row.push_back(Trimmed(next, length));
  }
  Link();
}

void TextLists::Link() {
  for (std::vector<std::string>& row : rows_) {
    std::vector<char*>& list = pointers_.emplace_back(row.size() + 1);
    std::ranges::transform(row, list.begin(), [](std::string& text) { return text.data(); });
    lists_.push_back(list.data());
  }
}

}  // namespace limpid::front
