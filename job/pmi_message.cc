#include "job/pmi_message.h"

#include "base/error.h"

namespace limpid {

std::optional<PmiMessage> PmiMessage::Take(std::string& received) {
  const size_t end = received.find('\n');
  if (std::min(end, received.size()) > kMaxLength) {
    Fail("a PMI message is longer than ", kMaxLength, " bytes");
  }
  if (end == std::string::npos) return std::nullopt;
  PmiMessage message(received.substr(0, end));
  received.erase(0, end + 1);
  return message;
}

std::string_view PmiMessage::Field(std::string_view name) const {
  const std::vector<std::string_view> values = Fields(name);
  return values.empty() ? std::string_view() : values.front();
}

std::vector<std::string_view> PmiMessage::Fields(std::string_view name) const {
  std::vector<std::string_view> values;
  for (const std::string_view field : Split(line_, ' ')) {
    if (field.starts_with(name) && field.substr(name.size()).starts_with('=')) {
      values.push_back(field.substr(name.size() + 1));
    }
  }
  return values;
}

}  // namespace limpid
