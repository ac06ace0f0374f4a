#include <algorithm>

#include "tools/report/report.h"

namespace limpid::tools {
namespace {

constexpr size_t kMostSteps = 16;
constexpr size_t kMostCallers = 3;
constexpr size_t kRoleWidth = 10;

// Names come from the user's program, and must not steer the terminal.
std::string Line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
  return text + "\n";
}

std::string AsText(const Entry::Step& step, Sources& sources) {
  const std::string indent(2 + kRoleWidth, ' ');
  std::string role = step.role;
  role.resize(std::max(kRoleWidth, role.size() + 1), ' ');
  std::string text = Line(Cat("  ", role, "at ", step.Place(), " on ", DescribeRanks(step.ranks),
                              step.call.empty() ? "" : "  ", step.call,
                              step.detail.empty() ? "" : "  ", step.detail));
  if (step.frames.empty()) return text;
  const std::string quoted = sources.Line(step.frames[0].file, step.frames[0].line);
  if (!Trim(quoted).empty()) text += Line(Cat(indent, "| ", Trim(quoted)));
  for (size_t i = 1; i < std::min(step.frames.size(), 1 + kMostCallers); ++i) {
    text += Line(
        Cat(indent, "called from ", step.frames[i].function, " (", step.frames[i].Brief(), ")"));
  }
  return text;
}

}  // namespace

std::string AsText(const Entry& entry, Sources& sources) {
  std::string text = Line(Cat(entry.Severity(), ": ", entry.summary, " [", entry.kind, "]",
                              entry.count == 1 ? "" : Cat(" (", entry.count, " times)")));
  for (size_t i = 0; i < std::min(entry.steps.size(), kMostSteps); ++i)
    text += AsText(entry.steps[i], sources);
  if (entry.steps.size() > kMostSteps)
    text += Cat("  and ", entry.steps.size() - kMostSteps, " more\n");
  return entry.advice.empty() ? text : text + Line("  " + entry.advice);
}

std::string AsText(const Report& report) {
  Sources sources;
  std::string text;
  for (const Entry& entry : report.entries) text += AsText(entry, sources) + "\n";
  for (const std::string& hint : report.hints) text += Line("limpid: " + hint);
  return text + Line("limpid: " + report.Summary());
}

}  // namespace limpid::tools
