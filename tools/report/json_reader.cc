// The one user of the JSON library, whose header is slow to compile.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/descriptor.h"
#include "base/error.h"
#include "tools/report/forms.h"

namespace limpid::tools {
namespace {

using Json = nlohmann::json;

const Json::array_t& ListIn(const Json& json, const char* name) {
  return json.at(name).get_ref<const Json::array_t&>();
}

// For the fields that the first reports of this schema lack.
const Json::array_t& AddedListIn(const Json& json, const char* name) {
  static const Json::array_t none;
  return json.contains(name) ? ListIn(json, name) : none;
}

std::shared_ptr<const StackFrame> ReadFrame(const Json& json) {
  SourceLocation location{
      json.at("function"),
      json.value("file", ""),
      json.value("line", 0),
      {json.at("module"), json.value("offset", json.value("address", uint64_t{0}))},
      json.contains("address")};
  location.function_line = json.value("function_line", 0);
  return std::make_shared<StackFrame>(std::move(location), json.value("source", ""));
}

// Before steps were marked so, these were the asides.
bool WasAside(const Entry& entry, const std::string& role) {
  const bool is_valgrinds =
      !entry.steps.empty() && (entry.steps[0].role == "used" || entry.Is(Kind::kLeak));
  return is_valgrinds || role == "from" || (role == "freed" && !entry.Is(Kind::kHandleFreed));
}

Entry ReadEntry(const Json& json, size_t jobs) {
  Entry entry;
  entry.kind = json.at("kind");
  const std::string severity = json.at("severity");
  if (severity != "error" && severity != "warning")
    Fail("a finding has the severity '", severity, "'");
  entry.is_error = severity == "error";
  entry.summary = json.at("summary");
  entry.advice = json.at("advice");
  entry.count = json.at("count");
  entry.waits_for = json.value("waits_for", entry.waits_for);
  entry.jobs = json.value("jobs", entry.jobs);
  if (std::ranges::any_of(entry.jobs, [&](size_t job) { return job >= jobs; }))
    Fail("a finding names a job that the report lacks");
  entry.is_fatal = json.value("fatal", false);
  entry.may_hide_callers = json.value("may_hide_callers", false);
  for (const Json& given : ListIn(json, "steps")) {
    Entry::Step step{given.at("role"), given.at("ranks"), given.at("call"), given.at("detail"), {}};
    step.is_aside = given.value("aside", WasAside(entry, step.role));
    for (const Json& frame : ListIn(given, "frames")) step.frames.push_back(ReadFrame(frame));
    entry.steps.push_back(std::move(step));
  }
  return entry;
}

Report ReadReport(const Json& json) {
  Report report;
  for (const Json& job : AddedListIn(json, "jobs"))
    report.jobs.push_back({job.at("command"), job.at("ranks"), job.at("status"), job.at("complete"),
                           job.at("failure")});
  if (report.jobs.empty())
    report.jobs.push_back({json.at("command"), json.at("ranks"), json.at("job_status"),
                           json.value("complete", true)});
  report.has_stacks = json.value("whole_stacks", false);
  report.ignored = json.at("ignored");
  report.hints = json.at("hints");
  report.unused_rules = json.value("unused_ignore_rules", report.unused_rules);
  report.unused_baseline = json.value("unused_baseline_entries", report.unused_baseline);
  for (const Json& item : AddedListIn(json, "not_checked"))
    report.unchecked[item.at("what")] = item.at("ranks").get<std::set<int>>();
  for (const Json& finding : ListIn(json, "findings"))
    report.entries.push_back(ReadEntry(finding, report.jobs.size()));
  for (const Json& finding : AddedListIn(json, "baseline_findings"))
    report.known.push_back(ReadEntry(finding, report.jobs.size()));
  return report;
}

}  // namespace

std::string Quoted(std::string_view text) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter < 0x7F && letter != '"' && letter != '\\';
  };
  if (std::ranges::all_of(text, is_plain)) return Cat("\"", text, "\"");
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string MarkupEscaped(std::string_view text) {
  std::string printable = Printable(text, true);
  if (std::ranges::any_of(text, [](unsigned char letter) { return letter > 0x7F; }))
    printable = Json::parse(Quoted(printable)).get<std::string>();
  std::string escaped;
  for (const char letter : printable) {
    if (letter == '&' || letter == '<' || letter == '>' || letter == '"') {
      escaped += Cat("&#", static_cast<int>(letter), ";");
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

Report ReadJsonReport(const std::string& path) {
  constexpr size_t kLargest = size_t{1} << 30;
  const std::optional<std::string> text = ReadFile(path, kLargest);
  if (!text) FailWithErrno("read the report " + path);
  if (Trim(*text).empty())
    Fail("the report ", path, " is empty; mpiexec --report FILE.json writes one");
  Json json;
  const auto damaged = [&](const std::exception& error) {
    const std::string_view cause = error.what();  // It may start with the library's own code.
    Fail("the report ", path,
         " is damaged: ", cause.substr(cause.starts_with('[') ? cause.find(']') + 2 : 0, 300));
  };
  try {
    json = Json::parse(*text);
  } catch (const Json::exception& error) {
    damaged(error);
  }
  if (!json.contains("schema_version") || !json["schema_version"].is_number_integer())
    Fail(path, " is no JSON report of Limpid's: it has no schema_version");
  if (const int64_t version = json["schema_version"]; version != kSchemaVersion) {
    Fail("the report ", path, " has schema_version ", version, ", but this Limpid reads only ",
         kSchemaVersion, version > kSchemaVersion ? "; use the newer Limpid that wrote it" : "");
  }
  try {
    return ReadReport(json);
  } catch (const std::exception& error) {
    damaged(error);
  }
  return {};
}

}  // namespace limpid::tools
