#include "job/fields.h"

#include "base/error.h"

namespace limpid::fields {

void Add(std::string& line, std::string_view name, const Parts& parts) {
  line += Cat(" ", name, "=");
  for (const std::string& part : parts) line += PercentEncoded(part) + ",";
}

std::vector<Parts> All(const PmiMessage& message, std::string_view name, size_t least_parts) {
  std::vector<Parts> fields;
  for (std::string_view field : message.Fields(name)) {
    Parts& parts = fields.emplace_back();
    for (size_t end = 0; (end = field.find(',')) != std::string_view::npos;
         field.remove_prefix(end + 1)) {
      parts.push_back(PercentDecoded(field.substr(0, end)));
    }
    if (parts.size() < least_parts) Fail("it sent a message with a malformed field ", name);
  }
  return fields;
}

Parts One(const PmiMessage& message, std::string_view name, size_t least_parts) {
  const std::vector<Parts> fields = All(message, name, least_parts);
  if (fields.empty()) Fail("it sent a message without the field ", name);
  return fields.front();
}

}  // namespace limpid::fields
