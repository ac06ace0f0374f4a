#include "job/parameters.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/settings_file.h"

namespace limpid {
namespace {

constexpr std::string_view kDefaultSource = "default";

bool Contains(const std::vector<std::string_view>& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

const ParameterSpec& FindSpec(std::string_view name, std::string_view source) {
  const std::string lower = Lowercase(name);
  std::vector<std::string_view> names;
  for (const ParameterSpec& spec : AllParameters()) {
    if (spec.name == lower) return spec;
    names.push_back(spec.name);
  }
  Fail(source, ": unknown parameter '", name, "'; the nearest is '", Nearest(lower, names),
       "' (limpid-info lists them all)");
}

std::optional<std::string> CanonicalSize(const ParameterSpec& spec, std::string_view text) {
  int shift = 0;
  const size_t unit = text.empty() ? std::string_view::npos : std::string("kmg").find(text.back());
  if (unit != std::string_view::npos) {
    shift = 10 * (static_cast<int>(unit) + 1);
    text.remove_suffix(1);
  }
  const int64_t number = ParseInteger(text).value_or(-1);
  if (number < 0 || number > spec.maximum >> shift || number << shift < spec.minimum) return {};
  return Cat(number << shift);
}

std::optional<std::string> CanonicalChoice(const ParameterSpec& spec, std::string_view text) {
  if (Contains({"1", "yes", "on"}, text)) text = "true";
  if (Contains({"0", "no", "off"}, text)) text = "false";
  if (!Contains(Split(spec.choices, ','), text)) return {};
  return std::string(text);
}

std::optional<std::string> CanonicalSubset(const ParameterSpec& spec, std::string_view text) {
  const bool excluding = text.starts_with('^');
  const std::vector<std::string_view> known = Split(spec.choices, ',');
  std::vector<std::string_view> named = Split(text.substr(excluding ? 1 : 0), ',');
  for (std::string_view& word : named) {
    if (word == "vader") word = "sm";  // Its name in Open MPI 4.
    if (!Contains(known, word)) return {};
  }
  std::string chosen;
  for (const std::string_view word : known) {
    if (Contains(named, word) != excluding) chosen += Cat(chosen.empty() ? "" : ",", word);
  }
  if (chosen.empty()) return {};
  return chosen;
}

std::string Canonical(const ParameterSpec& spec, std::string_view value, std::string_view source) {
  const std::string lower = Lowercase(Trim(value));
  std::optional<std::string> canonical;
  std::string expected;
  switch (spec.type) {
    case ParameterSpec::Type::kText:
      return std::string(value);
    case ParameterSpec::Type::kSize:
      canonical = CanonicalSize(spec, lower);
      expected = Cat("a number from ", spec.minimum, " to ", spec.maximum);
      break;
    case ParameterSpec::Type::kChoice:
      canonical = CanonicalChoice(spec, lower);
      expected = Cat("one of ", spec.choices);
      break;
    case ParameterSpec::Type::kSubset:
      canonical = CanonicalSubset(spec, lower);
      expected = Cat("one or more of ", spec.choices);
      break;
  }
  if (!canonical) Fail(source, ": ", spec.name, " is '", value, "', but must be ", expected);
  return *canonical;
}

std::string_view Unquote(std::string_view text) {
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

Parameters::Parameters(std::span<const Assignment> command_line) {
  for (const ParameterSpec& spec : AllParameters())
    settings_[static_cast<size_t>(spec.id)] = {std::string(spec.default_value),
                                               std::string(kDefaultSource)};
  ReadOverrides(command_line);  // They may name the files.
  ReadFiles();
  ReadOverrides(command_line);
}

int64_t Parameters::Size(Parameter id) const { return ParseInteger(Text(id)).value_or(0); }

bool Parameters::Includes(Parameter id, std::string_view choice) const {
  return Contains(Split(Text(id), ','), choice);
}

bool Parameters::IsDefault(Parameter id) const { return Source(id) == kDefaultSource; }

void Parameters::Set(std::string_view name, std::string_view value, std::string_view source) {
  const ParameterSpec& spec = FindSpec(name, source);
  settings_[static_cast<size_t>(spec.id)] = {Canonical(spec, value, source), std::string(source)};
}

void Parameters::ReadFiles() {
  const bool named = !IsDefault(Parameter::kParameterFiles);
  const std::string list = Text(Parameter::kParameterFiles);
  std::vector<std::string> paths;
  for (const std::string_view path : Split(list, ',')) paths.emplace_back(path);
  if (const char* home = std::getenv("HOME"); home != nullptr && !named) {
    paths.push_back(Cat(home, "/.limpid/mca-params.conf"));
  }
  // As in Open MPI, the first file wins.
  for (auto path = paths.rbegin(); path != paths.rend(); ++path) {
    if (!named && access(path->c_str(), F_OK) != 0) continue;
    ForEachSettingLine(
        *path, "parameter file",
        [this](std::string_view line, std::string_view source) { ReadLine(line, source); });
  }
}

void Parameters::ReadLine(std::string_view line, std::string_view source) {
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos) Fail(source, ": expected NAME = VALUE, not '", line, "'");
  const std::string_view name = Trim(line.substr(0, equals));
  if (FindSpec(name, source).id == Parameter::kParameterFiles)
    Fail(source, ": a parameter file cannot name other files");
  Set(name, Unquote(Trim(line.substr(equals + 1))), source);
}

void Parameters::ReadOverrides(std::span<const Assignment> command_line) {
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (!text.starts_with(kEnvironmentPrefix) || equals == std::string_view::npos) continue;
    const std::string_view variable = text.substr(0, equals);
    Set(variable.substr(kEnvironmentPrefix.size()), text.substr(equals + 1),
        Cat("environment variable ", variable));
  }
  for (const Assignment& assignment : command_line) {
    Set(assignment.name, assignment.value, "command line");
  }
}

}  // namespace limpid
