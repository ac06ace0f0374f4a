#include "tools/report/ignore_list.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/error.h"
#include "base/settings_file.h"
#include "tools/report/forms.h"

namespace limpid::tools {
namespace {

// Only * is special: file names may have brackets.
bool Matches(std::string_view pattern, std::string_view text) {
  std::string escaped;
  for (const char letter : pattern)
    escaped += letter == '*' ? "*" : Cat("\\", std::string(1, letter));
  return fnmatch(escaped.c_str(), std::string(text).c_str(), 0) == 0;
}

// The whole path, or its end.
bool MatchesPath(std::string_view pattern, std::string_view path) {
  return Matches(pattern, path) || Matches(Cat("*/", pattern), path);
}

}  // namespace

void IgnoreList::Read(const std::string& path) {
  std::vector<std::string_view> kinds;
  for (const KindSpec& kind : AllKinds()) kinds.push_back(kind.name);
  ForEachSettingLine(path, "ignore file", [&](std::string_view line, std::string_view source) {
    const size_t space = line.find_first_of(" \t");
    if (space == std::string_view::npos)
      Fail(source, ": expected KIND FILE, KIND FILE:LINE or KIND function=NAME, not '", line, "'");
    Rule rule{Cat(source, ": ", line), Lowercase(line.substr(0, space)),
              std::string(Trim(line.substr(space)))};
    if (std::ranges::none_of(kinds,
                             [&](std::string_view kind) { return Matches(rule.kind, kind); }))
      Fail(source, ": unknown kind '", rule.kind, "'; the nearest is '", Nearest(rule.kind, kinds),
           "'");
    const size_t colon = rule.place.rfind(':');
    if (const auto number = ParseInteger(std::string_view(rule.place).substr(colon + 1));
        number && colon != std::string::npos) {
      rule.line = static_cast<int>(*number);
      rule.place.resize(colon);
    }
    rules_.push_back(std::move(rule));
  });
}

bool IgnoreList::Rule::Names(const StackFrame& frame) const {
  const size_t equals = place.find('=');
  if (equals == std::string::npos || (line != 0 && line != frame.line)) return false;
  const std::string field = Lowercase(Trim(std::string_view(place).substr(0, equals)));
  const std::string_view pattern = Trim(std::string_view(place).substr(equals + 1));
  if (field == "file") return !frame.file.empty() && MatchesPath(pattern, frame.file);
  if (field == "module") return MatchesPath(pattern, frame.code.module);
  if (field != "function") return false;
  // Fortran's names have no case.
  if (IsFortranFile(frame.file)) return Matches(Lowercase(pattern), Lowercase(frame.function));
  return Matches(pattern, frame.function) || Matches(pattern, ShortName(frame.function));
}

bool IgnoreList::Rule::Covers(const Entry& entry) const {
  if (!Matches(kind, entry.kind)) return false;
  const auto is_place_of = [&](const auto& frame) {
    // A rule that is older than the reading of debug files names the module.
    if (frame->is_from_debug_file && line == 0 && MatchesPath(place, frame->code.module))
      return true;
    return MatchesPath(place, frame->file.empty() ? frame->code.module : frame->file) &&
           (line == 0 || line == frame->line);
  };
  return std::ranges::any_of(entry.steps, [&](const Entry::Step& step) {
    if (step.frames.empty()) return line == 0 && Matches(place, "");
    // The call of a fatal error counts with its next three callers.
    const size_t depth = entry.is_fatal && &step == &entry.steps.back() ? 4 : 1;
    return std::ranges::any_of(std::span(step.frames).first(std::min(depth, step.frames.size())),
                               is_place_of) ||
           std::ranges::any_of(step.frames, [&](const auto& frame) { return Names(*frame); });
  });
}

bool IgnoreList::Covers(const Entry& entry) {
  bool is_covered = false;
  for (Rule& rule : rules_) {
    if (rule.Covers(entry)) rule.is_used = is_covered = true;
  }
  return is_covered;
}

std::vector<std::string> IgnoreList::Unused() const {
  std::vector<std::string> unused;
  for (const Rule& rule : rules_) {
    if (!rule.is_used) unused.push_back(rule.text);
  }
  return unused;
}

}  // namespace limpid::tools
