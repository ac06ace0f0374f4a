#include "tools/report/baseline.h"

#include "base/text.h"

namespace limpid::tools {

Baseline::Baseline(const Report& earlier) : has_stacks_(earlier.has_stacks) {
  for (const auto* entries : {&earlier.entries, &earlier.known}) {
    for (const Entry& entry : *entries) {
      const std::string fingerprint = entry.Fingerprint(!has_stacks_);
      const std::string place = entry.steps.empty() ? "no place" : entry.steps[0].Place();
      descriptions_.emplace(fingerprint, Cat(entry.kind, " at ", place, " (", fingerprint, ")"));
    }
  }
}

void Baseline::Apply(Report& report) const {
  if (descriptions_.empty()) return;
  auto unused = descriptions_;
  for (Entry& entry : std::exchange(report.entries, {})) {
    const std::string fingerprint = entry.Fingerprint(!has_stacks_);
    const auto match = unused.lower_bound(fingerprint);
    const bool is_matched = match != unused.end() && match->first == fingerprint;
    if (is_matched) unused.erase(match);
    // Without stacks, one finding stood for all callers.
    const bool is_known = is_matched || (!has_stacks_ && descriptions_.contains(fingerprint));
    (is_known ? report.known : report.entries).push_back(std::move(entry));
  }
  report.unused_baseline.clear();
  for (const auto& [fingerprint, description] : unused)
    report.unused_baseline.push_back(description);
}

}  // namespace limpid::tools
