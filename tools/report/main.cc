// limpid-report: merges and converts the reports of jobs.

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/build.h"
#include "base/descriptor.h"
#include "base/error.h"
#include "tools/common/installation.h"
#include "tools/report/baseline.h"
#include "tools/report/forms.h"
#include "tools/report/ignore_list.h"
#include "tools/report/report_files.h"

namespace limpid::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUsage = R"(usage: limpid-report [OPTION]... REPORT...

Merges the JSON reports of mpiexec --report into one, and prints it. A REPORT that is a folder stands
for its files that end in .json.

Options:
  --report FILE          also write it to FILE.json, .sarif, .html or .xml (JUnit); also -o
  --baseline FILE        count only the findings that this earlier JSON report lacks
  --ignore FILE          leave out the findings that FILE lists
  --source-root FOLDER   what SARIF's paths are relative to (default: the git checkout here)
  --fail-on-warnings
  --help, --version

The exit status is 1 if there is an error, or a job that failed or did not end; 2 for bad input; and
otherwise 0.
)";

struct Request {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> ignore_files;
  std::string baseline;
  std::string source_root;
  bool warnings_fail = false;
  std::string text_to_print;
};

Request Parse(std::span<char*> words) {
  constexpr auto kOptions =
      std::to_array<std::string_view>({"--report", "--baseline", "--ignore", "--source-root",
                                       "--fail-on-warnings", "--help", "--version"});
  Request request;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const auto value = [&]() -> std::string {
      if (++i == words.size()) Fail(word, " needs a name");
      return words[i];
    };
    if (!word.starts_with('-')) {
      request.inputs.emplace_back(word);
    } else if (word == "--report" || word == "-o") {
      request.outputs.push_back(value());
    } else if (word == "--ignore") {
      request.ignore_files.push_back(value());
    } else if (word == "--baseline" || word == "--source-root") {
      (word == "--baseline" ? request.baseline : request.source_root) = value();
    } else if (word == "--fail-on-warnings") {
      request.warnings_fail = true;
    } else if (word == "--help" || word == "-h" || word == "--version") {
      request.text_to_print = word == "--version" ? Cat("limpid-report (Limpid) ", kVersion, "\n")
                                                  : std::string(kUsage);
    } else {
      Fail("unknown option '", word, "'; the nearest is '", Nearest(word, kOptions), "'");
    }
  }
  return request;
}

// A folder may also hold the baseline, and what an earlier run of this command wrote.
std::vector<std::string> ReportsIn(const std::string& folder, const Request& request) {
  std::vector<std::string> paths;
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    std::error_code ignored;
    const auto is_it = [&](const std::string& other) {
      return fs::equivalent(file, other, ignored);
    };
    if (Lowercase(file.path().string()).ends_with(".json") && !is_it(request.baseline) &&
        std::ranges::none_of(request.outputs, is_it))
      paths.push_back(file.path());
  }
  if (paths.empty())
    Fail("the folder ", folder, " has no report that ends in .json, so nothing was checked");
  std::ranges::sort(paths);
  return paths;
}

Report ReadAll(const Request& request) {
  if (request.inputs.empty()) Fail("no report to read; see --help");
  std::vector<Report> reports;
  for (const std::string& input : request.inputs) {
    for (const std::string& path :
         fs::is_directory(input) ? ReportsIn(input, request) : std::vector{input})
      reports.push_back(ReadJsonReport(path));
  }
  return Merge(std::move(reports));
}

int Main(int argc, char** argv) {
  const Request request = Parse(std::span(argv, argc).subspan(1));
  if (!request.text_to_print.empty()) return WriteAll(STDOUT_FILENO, request.text_to_print) ? 0 : 1;
  const ReportFiles files(request.outputs, request.source_root);
  IgnoreList ignore_list;
  for (const std::string& path : request.ignore_files) ignore_list.Read(path);
  Report report = ReadAll(request);
  report.warnings_fail = request.warnings_fail;
  if (!request.baseline.empty()) {
    // This baseline replaces any that the jobs had.
    Entries all;
    for (auto* entries : {&report.entries, &report.known}) {
      for (Entry& entry : std::exchange(*entries, {})) all.Add(std::move(entry));
    }
    report.entries = all.all();
    report.unused_baseline.clear();
  }
  report.ignored += static_cast<int64_t>(
      std::erase_if(report.entries, [&](const Entry& entry) { return ignore_list.Covers(entry); }));
  std::ranges::copy(ignore_list.Unused(), std::back_inserter(report.unused_rules));
  if (!request.baseline.empty()) Baseline(ReadJsonReport(request.baseline)).Apply(report);
  report.Arrange();
  for (const std::string& failure : files.Write(report, true)) Fail(failure);
  std::string text;
  for (const std::string& paragraph : AsParagraphs(report.entries))
    text.append(paragraph).append("\n");
  for (const std::string& failure : report.DescribeFailures())
    text += Cat("limpid: ", Printable(failure), "\n");
  if (!WriteAll(STDOUT_FILENO, text + ClosingLines(report))) FailWithErrno("print the report");
  return report.HasFailingFindings() || report.JobStatus() != 0 || !report.IsComplete() ? 1 : 0;
}

}  // namespace
}  // namespace limpid::tools

int main(int argc, char** argv) { return limpid::tools::RunTool(limpid::tools::Main, argc, argv); }
