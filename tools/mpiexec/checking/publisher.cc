#include "tools/mpiexec/checking/publisher.h"

#include "base/clock.h"
#include "base/error.h"
#include "tools/common/words.h"
#include "tools/report/forms.h"

namespace limpid::tools {
namespace {

constexpr size_t kMostShownEarly = 20;
// Time for the other ranks to find the same, and for a short job to end with a single report.
constexpr int64_t kDelayOfShowing = 1500 * kMillisecond;
constexpr int64_t kLeastInterval = 250 * kMillisecond;

std::vector<std::string> ReportNames(const Options& options) {
  std::vector<std::string> names;
  names.reserve(options.report_files.size());
  for (const std::string& name : options.report_files)
    names.push_back(ExpandReportName(name, options.programs[0].command[0]));
  return names;
}

}  // namespace

Publisher::Publisher(const Options& options)
    : options_(options), files_(ReportNames(options), options.source_root) {
  for (const std::string& path : options.ignore_files) ignore_list_.Read(path);
  // It may also be a report of this job's.
  if (!options.baseline.empty()) baseline_ = Baseline(ReadJsonReport(options.baseline));
  for (const Program& program : options.programs)
    job_.command += (job_.command.empty() ? "" : " : ") + ShellLine(program.command);
  job_.is_complete = false;
  if (files_.paths().empty()) return;
  for (const std::string& failure : files_.Write(Snapshot(), false)) Fail(failure);
}

bool Publisher::Add(Entry entry) {
  has_changed_ = true;
  if (!ignore_list_.Covers(entry)) return entries_.Add(std::move(entry));
  ignored_.Add(std::move(entry));
  return false;
}

void Publisher::SetPassing(std::optional<Entry> entry) {
  if (entry && Ignores(*entry)) entry.reset();
  has_changed_ = has_changed_ || entry.has_value() != passing_.has_value();
  passing_ = std::move(entry);
}

void Publisher::Excuse(std::string kind) {
  has_changed_ = true;
  excused_.insert(std::move(kind));
}

void Publisher::NoteUnchecked(const std::string& what, int rank) {
  has_changed_ = true;
  unchecked_[what].insert(rank);
}

Report Publisher::Snapshot() const {
  Report report;
  report.jobs = {job_};
  report.entries = entries_.all();
  if (passing_) report.entries.push_back(*passing_);
  std::erase_if(report.entries, [&](const Entry& entry) { return excused_.contains(entry.kind); });
  report.ignored = std::ssize(ignored_.all());
  report.unchecked = unchecked_;
  report.unused_rules = ignore_list_.Unused();
  report.warnings_fail = options_.warnings_fail;
  baseline_.Apply(report);
  report.Arrange();
  return report;
}

std::string Publisher::Update() {
  const int64_t start = Now();
  if (!has_work() || start < next_update_) return "";
  const Report report = Snapshot();
  errors_ = report.Count(true);
  // A failure is told at the end, if it lasts.
  if (std::exchange(has_changed_, false)) files_.Write(report, false);
  const std::string text = ShowWhatIsDue(report);
  // A large report must not keep the launcher from its job.
  next_update_ = Now() + std::max(kLeastInterval, 5 * (Now() - start));
  return text;
}

std::string Publisher::ShowWhatIsDue(const Report& report) {
  std::vector<Entry> shown;
  for (const Entry& entry : report.entries) {
    // Warnings do not use up the errors' share.
    const bool has_room = (entry.is_error ? chosen_errors_ : chosen_.size()) < kMostShownEarly;
    if (!has_room && due_.empty()) continue;
    const std::string identity = entry.Identity();
    if (has_room && chosen_.insert(identity).second) {
      due_[identity] = Now() + kDelayOfShowing;
      chosen_errors_ += entry.is_error ? 1 : 0;
    }
    if (const auto due = due_.find(identity); due != due_.end() && due->second <= Now()) {
      shown.push_back(entry);
      due_.erase(due);
    }
  }
  // The others have been withdrawn, and may come again.
  std::erase_if(due_, [&](const auto& due) {
    return due.second + kSecond < Now() && chosen_.erase(due.first) != 0;
  });
  std::string text;
  for (const std::string& paragraph : AsParagraphs(shown))
    text += *on_screen_.insert(paragraph).first + "\n";
  if (text.empty()) return text;
  const size_t held = report.entries.size() - std::min(report.entries.size(), chosen_.size());
  return text + Cat("limpid: so far ", Plural(report.Count(true), "error"), " and ",
                    Plural(report.Count(false), "warning"),
                    held == 0 ? "" : Cat("; ", held, " will be shown at the end"), "\n");
}

std::string Publisher::Finish(int& status, std::string failure) {
  job_ = {job_.command, job_.ranks, status, true, std::move(failure)};
  const Report report = Snapshot();
  std::string text;
  bool is_written = !files_.paths().empty();
  for (const std::string& cause : files_.Write(report, true)) {
    text += Cat("limpid: ", Printable(cause), "\n");
    is_written = false;
  }
  if (status == 0 && (report.HasFailingFindings() || !text.empty())) status = 1;
  if (!options_.memcheck && !options_.races && report.entries.empty() && report.unchecked.empty() &&
      report.unused_rules.empty() && report.unused_baseline.empty())
    return text;
  constexpr size_t kMostBesideFiles = 100;
  const std::vector<std::string> paragraphs = AsParagraphs(report.entries);
  const size_t count =
      is_written ? std::min(paragraphs.size(), kMostBesideFiles) : paragraphs.size();
  for (const std::string& paragraph : std::span(paragraphs).first(count)) {
    if (!on_screen_.contains(paragraph)) text.append(paragraph).append("\n");
  }
  if (count < paragraphs.size())
    text += Cat("limpid: the rest is in ", Printable(files_.paths()[0]), "\n");
  return text + ClosingLines(report);
}

}  // namespace limpid::tools
