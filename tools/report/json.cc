#include <unordered_map>

#include "base/build.h"
#include "tools/report/json_text.h"

namespace limpid::tools {
namespace {

using namespace json;

class Writer {
 public:
  std::string Write(const std::vector<Entry>& entries) {
    return Array(entries, [&](const Entry& entry) { return Write(entry); }, 2);
  }

 private:
  const std::string& Write(const StackFrame& frame) {
    std::string& text = frames_[&frame];
    if (!text.empty()) return text;
    const bool has_line = !frame.file.empty();
    return text = Object(
               {{"function", Quoted(frame.function)},
                {"module", Quoted(frame.code.module)},
                {"file", has_line ? Quoted(frame.file) : ""},
                {"line", has_line ? Number(frame.line) : ""},
                {"source", has_line ? Quoted(frame.source) : ""},
                {"function_line", frame.function_line != 0 ? Number(frame.function_line) : ""},
                {frame.is_absolute ? "address" : "offset",
                 has_line ? "" : Number(frame.code.offset)},
                {"own", Bool(frame.is_own)}});
  }

  std::string Write(const Entry::Step& step) {
    const auto write = [&](const auto& frame) -> const std::string& { return Write(*frame); };
    return Object({{"role", Quoted(step.role)},
                   {"ranks", Array(step.ranks, Number)},
                   {"call", Quoted(step.call)},
                   {"detail", Quoted(step.detail)},
                   {"aside", Bool(step.is_aside)},
                   {"frames", Array(step.frames, write, 6)}});
  }

  std::string Write(const Entry& entry) {
    const auto edge = [](const std::pair<int, int>& pair) {
      return Cat("[", pair.first, ", ", pair.second, "]");
    };
    return Object(
        {{"kind", Quoted(entry.kind)},
         {"severity", Quoted(entry.Severity())},
         {"summary", Quoted(entry.summary)},
         {"advice", Quoted(entry.advice)},
         {"ranks", Array(entry.Ranks(), Number)},
         {"count", Number(entry.count)},
         {"fingerprint", Quoted(entry.Fingerprint())},
         {"jobs", Array(entry.jobs, Number)},
         {"fatal", entry.is_fatal ? Bool(true) : ""},
         {"may_hide_callers", entry.may_hide_callers ? Bool(true) : ""},
         {"steps", Array(
                       entry.steps, [&](const Entry::Step& step) { return Write(step); }, 4)},
         {"waits_for", Array(entry.waits_for, edge)}},
        ",\n   ");
  }

  std::unordered_map<const StackFrame*, std::string> frames_;
};

std::string WriteJob(const Report::Job& job) {
  return Object({{"command", Quoted(job.command)},
                 {"ranks", Number(job.ranks)},
                 {"status", Number(job.status)},
                 {"complete", Bool(job.is_complete)},
                 {"failure", Quoted(job.failure)}});
}

}  // namespace

std::string AsJson(const Report& report) {
  Writer writer;
  const auto unchecked = [](const auto& item) {
    return Object({{"what", Quoted(item.first)}, {"ranks", Array(item.second, Number)}});
  };
  return Object({{"schema_version", Number(kSchemaVersion)},
                 {"limpid_version", Quoted(kVersion)},
                 {"command", Quoted(report.jobs.size() == 1 ? report.jobs[0].command : "")},
                 {"ranks", Number(report.Ranks())},
                 {"job_status", Number(report.JobStatus())},
                 {"complete", Bool(report.IsComplete())},
                 {"whole_stacks", Bool(report.has_stacks)},
                 {"errors", Number(report.Count(true))},
                 {"warnings", Number(report.Count(false))},
                 {"ignored", Number(report.ignored)},
                 {"hints", Array(report.hints, Quoted, 2)},
                 {"not_checked", Array(report.unchecked, unchecked, 2)},
                 {"unused_ignore_rules", Array(report.unused_rules, Quoted, 2)},
                 {"unused_baseline_entries", Array(report.unused_baseline, Quoted, 2)},
                 {"jobs", Array(report.jobs, WriteJob, 2)},
                 {"findings", writer.Write(report.entries)},
                 {"baseline_findings", writer.Write(report.known)}},
                ",\n ") +
         "\n";
}

}  // namespace limpid::tools
