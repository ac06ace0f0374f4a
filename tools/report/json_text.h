#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "base/text.h"
#include "tools/report/forms.h"

// JSON as text from the start: a tree of a large report's frames would take most of a second.
namespace limpid::tools::json {

using Member = std::pair<std::string_view, std::string>;

// A member whose value is empty is left out.
inline std::string Object(std::initializer_list<Member> members,
                          std::string_view separator = ", ") {
  std::string text = "{";
  for (const auto& [name, value] : members) {
    if (!value.empty())
      text.append(text.size() == 1 ? "" : separator)
          .append("\"")
          .append(name)
          .append("\": ")
          .append(value);
  }
  return text.append("}");
}

// With an `indent`, each item has its own line.
template <class Items, class Write>
std::string Array(const Items& items, const Write& write, size_t indent = 0) {
  std::string text = "[";
  for (const auto& item : items) {
    if (text.size() != 1) text.append(indent == 0 ? ", " : ",");
    if (indent != 0) text.append("\n").append(indent, ' ');
    text.append(write(item));
  }
  return text.append("]");
}

inline std::string Number(int64_t number) { return Cat(number); }
inline std::string Bool(bool value) { return value ? "true" : "false"; }

}  // namespace limpid::tools::json
