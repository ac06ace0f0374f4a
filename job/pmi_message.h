#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.h"

namespace limpid {

// One line of the PMI-1 wire protocol: "cmd=put key=a value=b".
class PmiMessage {
 public:
  static constexpr size_t kMaxLength = 4 << 20;

  explicit PmiMessage(std::string line) : line_(std::move(line)) {}

  // Removes the first whole line from `received`, if there is one.
  static std::optional<PmiMessage> Take(std::string& received);

  const std::string& line() const { return line_; }
  std::string_view command() const { return Field("cmd"); }
  std::string_view Field(std::string_view name) const;  // Empty if absent.
  std::vector<std::string_view> Fields(std::string_view name) const;
  std::optional<int64_t> Number(std::string_view name) const { return ParseInteger(Field(name)); }

 private:
  std::string line_;
};

}  // namespace limpid
