#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "job/pmi_message.h"

// Lists of arbitrary strings as fields of a PMI line. A name may be repeated.
namespace limpid::fields {

using Parts = std::vector<std::string>;

void Add(std::string& line, std::string_view name, const Parts& parts);

// These throw a Failure if a field is malformed, or missing.
std::vector<Parts> All(const PmiMessage& message, std::string_view name, size_t least_parts);
Parts One(const PmiMessage& message, std::string_view name, size_t least_parts);

// 0 if the part is no number.
inline int64_t Number(const std::string& part) { return ParseInteger(part).value_or(0); }
inline int SmallNumber(const std::string& part) { return static_cast<int>(Number(part)); }

}  // namespace limpid::fields
