#include "tools/report/report.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/descriptor.h"

namespace limpid::tools {
namespace {

std::string Position(const Entry::Step& step) {
  if (step.frames.empty()) return "";
  const SourceLocation& frame = step.frames.front();
  return frame.file.empty() ? frame.Brief() : Cat(frame.file, ":", frame.line);
}

// Where an undefined value came from may differ between ranks that use it at one place.
std::string Identity(const Entry& entry) {
  std::set<std::string> positions;
  for (const Entry::Step& step : entry.steps) {
    positions.insert(Position(step));
    if (entry.is_from_valgrind) break;
  }
  std::string identity = entry.kind;
  for (const std::string& position : positions) identity += "\n" + position;
  return identity;
}

}  // namespace

std::string Entry::Step::Place() const {
  if (frames.empty()) return "an unknown place";
  const SourceLocation& frame = frames.front();
  const bool names_function = frame.file.empty() && frame.function != "?";
  return names_function ? Cat(frame.function, " (", frame.Brief(), ")") : frame.Brief();
}

Entry::Step Entry::Resolve(const Finding::Step& step, Symbolizer& symbolizer) {
  Step resolved{step.role, {step.site.rank}, step.site.call, step.detail, {}};
  if (!step.site.code.module.empty()) resolved.frames.push_back(symbolizer.Resolve(step.site.code));
  return resolved;
}

Entry Entry::Resolve(const Finding& finding, Symbolizer& symbolizer) {
  Entry entry;
  entry.kind = finding.kind;
  entry.is_error = finding.severity == Finding::Severity::kError;
  entry.summary = finding.summary;
  entry.advice = finding.advice;
  for (const Finding::Step& step : finding.steps) entry.steps.push_back(Resolve(step, symbolizer));
  return entry;
}

std::set<int> Entry::Ranks() const {
  std::set<int> ranks;
  for (const Step& step : steps) ranks.insert(step.ranks.begin(), step.ranks.end());
  return ranks;
}

void Report::Add(Entry entry) {
  const auto [position, is_new] = positions_.try_emplace(Identity(entry), entries.size());
  if (is_new) {
    entries.push_back(std::move(entry));
    return;
  }
  Entry& known = entries[position->second];
  known.count += entry.count;
  std::set<size_t> taken;  // Two steps of one entry may be at the same place.
  for (Entry::Step& step : entry.steps) {
    size_t i = 0;
    while (i < known.steps.size() && (taken.contains(i) || known.steps[i].role != step.role ||
                                      Position(known.steps[i]) != Position(step)))
      ++i;
    taken.insert(i);
    if (i == known.steps.size()) {
      known.steps.push_back(std::move(step));
    } else {
      known.steps[i].ranks.merge(step.ranks);
    }
  }
}

int64_t Report::Count(bool errors) const {
  return std::ranges::count(entries, errors, &Entry::is_error);
}

std::string Report::Summary() const {
  return Cat(Plural(Count(true), "error"), " and ", Plural(Count(false), "warning"), " on ",
             Plural(ranks, "rank"), ignored == 0 ? "" : Cat(", ", ignored, " ignored"),
             job_status == 0 ? "" : Cat("; the job ended with status ", job_status));
}

std::string DescribeRanks(const std::set<int>& ranks) {
  std::string text = ranks.size() == 1 ? "rank" : "ranks";
  const char* separator = " ";
  for (const int rank : ranks) {
    if (!ranks.contains(rank - 1)) {
      text += Cat(std::exchange(separator, ", "), rank);
    } else if (!ranks.contains(rank + 1)) {
      text += Cat("-", rank);
    }
  }
  return text;
}

std::string Sources::Line(const std::string& file, int line) {
  constexpr size_t kLargestFile = 64 << 20;
  constexpr size_t kLongestLine = 200;
  const auto [entry, is_new] = files_.try_emplace(file);
  std::vector<std::string>& lines = entry->second;
  struct stat status{};
  if (is_new && stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    lines.emplace_back();
    for (const char letter : ReadFile(file, kLargestFile).value_or("")) {
      if (letter == '\n') {
        lines.emplace_back();
      } else if (lines.back().size() < kLongestLine) {
        lines.back() += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
      }
    }
  }
  return line >= 1 && line <= std::ssize(lines) ? lines[line - 1] : "";
}

}  // namespace limpid::tools
