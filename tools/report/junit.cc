#include <map>

#include "base/text.h"
#include "tools/report/forms.h"

namespace limpid::tools {
namespace {

struct Suite {
  // `outcome` is "failure", "error", "skipped", or empty for a pass.
  void Add(std::string_view group, std::string_view name, const std::string& outcome,
           std::string_view message, std::string_view text, std::string_view attributes = {}) {
    ++counts[outcome];
    cases += Cat("  <testcase classname=\"limpid.", MarkupEscaped(group), "\" name=\"",
                 MarkupEscaped(name), "\"", attributes, ">");
    if (!outcome.empty()) {
      cases += Cat("<", outcome, " message=\"", MarkupEscaped(message), "\">", MarkupEscaped(text),
                   "</", outcome, ">");
    } else if (!text.empty()) {
      cases += Cat("<system-out>", MarkupEscaped(text), "</system-out>");
    }
    cases += "</testcase>\n";
  }

  std::string cases;
  std::map<std::string, int> counts;
};

std::string WithEveryFrame(const Entry& entry) {
  std::string text = Cat(entry.Severity(), ": ", entry.summary, "\n");
  for (const Entry::Step& step : entry.steps) {
    text +=
        Cat(step.role, " on ", DescribeRanks(step.ranks), "  ", step.call, "  ", step.detail, "\n");
    for (const auto& frame : step.frames)
      text += Cat("  ", frame->function, " (", frame->Brief(), ")  ", Trim(frame->source), "\n");
  }
  return text + entry.advice;
}

}  // namespace

// A case for each job, each finding, and each thing that was not checked.
std::string AsJunit(const Report& report) {
  Suite suite;
  for (size_t i = 0; i < report.jobs.size(); ++i) {
    const Report::Job& job = report.jobs[i];
    const std::string message =
        job.is_complete ? Cat("it ended with status ", job.status) : "incomplete: it had not ended";
    suite.Add("job", Cat(i + 1, ": ", job.command),
              job.is_complete && job.status == 0 ? "" : "error", message, job.failure);
  }
  for (const Entry& entry : report.entries) {
    const StackFrame* lead = entry.steps.empty() ? nullptr : entry.steps[0].Lead();
    const std::string place =
        lead == nullptr || lead->file.empty()
            ? ""
            : Cat(" file=\"", MarkupEscaped(lead->file), "\" line=\"", lead->line, "\"");
    suite.Add(entry.kind,
              Cat(entry.Severity(), lead == nullptr ? "" : " at " + lead->Place(), " (",
                  entry.Fingerprint(), ")"),
              entry.is_error || report.warnings_fail ? "failure" : "", entry.summary,
              WithEveryFrame(entry), place);
  }
  for (const std::string& what : report.DescribeUnchecked())
    suite.Add("not-checked", what, "skipped", "not checked", "");
  int total = 0;
  for (const auto& [outcome, count] : suite.counts) total += count;
  return Cat(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"Limpid\" "
      "tests=\"",
      total, "\" failures=\"", suite.counts["failure"], "\" errors=\"", suite.counts["error"],
      "\" skipped=\"", suite.counts["skipped"], "\">\n", suite.cases, "  <system-out>",
      MarkupEscaped(ClosingLines(report)), "</system-out>\n</testsuite>\n</testsuites>\n");
}

}  // namespace limpid::tools
