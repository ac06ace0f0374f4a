#include "tools/report/ignore_list.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/settings_file.h"

namespace limpid::tools {
namespace {

constexpr auto kKinds = std::to_array<std::string_view>({"bad-buffer",
                                                         "buffer-alias",
                                                         "buffer-changed",
                                                         "buffer-freed",
                                                         "buffer-out-of-scope",
                                                         "buffer-overlap",
                                                         "collective-mismatch",
                                                         "crash",
                                                         "deadlock",
                                                         "false-assertion",
                                                         "handle-freed",
                                                         "leak",
                                                         "memory-error",
                                                         "mpi-error",
                                                         "pending-buffer-access",
                                                         "pending-request",
                                                         "rma-atomic-mismatch",
                                                         "rma-early-access",
                                                         "rma-race",
                                                         "rma-range",
                                                         "rma-store-race",
                                                         "rma-sync",
                                                         "truncation",
                                                         "type-mismatch",
                                                         "undefined-argument",
                                                         "undefined-value",
                                                         "unfreed-handle",
                                                         "unreceived-message",
                                                         "untyped-bytes",
                                                         "window-freed",
                                                         "window-out-of-scope"});

// Only * is special: file names may have brackets.
bool Matches(const std::string& pattern, std::string_view text) {
  std::string escaped;
  for (const char letter : pattern)
    escaped += letter == '*' ? "*" : Cat("\\", std::string(1, letter));
  return fnmatch(escaped.c_str(), std::string(text).c_str(), 0) == 0;
}

}  // namespace

void IgnoreList::Read(const std::string& path) {
  ForEachSettingLine(path, "ignore file", [&](std::string_view line, std::string_view source) {
    const size_t space = line.find_first_of(" \t");
    if (space == std::string_view::npos)
      Fail(source, ": expected KIND FILE or KIND FILE:LINE, not '", line, "'");
    Rule rule{Lowercase(line.substr(0, space)), std::string(Trim(line.substr(space))), 0};
    if (std::ranges::none_of(kKinds,
                             [&](std::string_view kind) { return Matches(rule.kind, kind); })) {
      Fail(source, ": unknown kind '", rule.kind, "'; the nearest is '", Nearest(rule.kind, kKinds),
           "'");
    }
    const size_t colon = rule.file.rfind(':');
    if (const auto number = ParseInteger(std::string_view(rule.file).substr(colon + 1));
        number && colon != std::string::npos) {
      rule.line = static_cast<int>(*number);
      rule.file.resize(colon);
    }
    rules_.push_back(std::move(rule));
  });
}

bool IgnoreList::Covers(const Entry& entry) const {
  for (const Rule& rule : rules_) {
    if (!Matches(rule.kind, entry.kind)) continue;
    for (const Entry::Step& step : entry.steps) {
      const SourceLocation place = step.frames.empty() ? SourceLocation() : step.frames[0];
      const std::string& file = place.file.empty() ? place.code.module : place.file;
      if ((Matches(rule.file, file) || Matches("*/" + rule.file, file)) &&
          (rule.line == 0 || rule.line == place.line))
        return true;
    }
  }
  return false;
}

}  // namespace limpid::tools
