#include "tools/report/report.h"

#include <algorithm>

#include "base/text.h"

namespace limpid::tools {
namespace {

bool MayConcernFortranCopy(const Entry& entry) {
  return (entry.Is(Kind::kBufferFreed) || entry.Is(Kind::kBufferChanged) ||
          entry.Is(Kind::kPendingBufferAccess)) &&
         std::ranges::any_of(entry.steps, [](const Entry::Step& step) {
           return !step.frames.empty() && IsFortranFile(step.frames[0]->file);
         });
}

bool LacksSourceLines(const Entry& entry) {
  return std::ranges::any_of(entry.steps, [](const Entry::Step& step) {
    return !step.frames.empty() && step.Lead()->file.empty() &&
           !IsSystemPath(step.Lead()->code.module);
  });
}

void KeepCommon(std::vector<std::string>& kept, const std::vector<std::string>& other) {
  const std::set<std::string_view> allowed(other.begin(), other.end());
  std::erase_if(kept, [&](const std::string& item) { return !allowed.contains(item); });
}

}  // namespace

bool Entries::Add(Entry entry) {
  const auto [position, is_new] = positions_.try_emplace(entry.Identity(), entries_.size());
  if (is_new) {
    entries_.push_back(std::move(entry));
    return true;
  }
  Entry& known = entries_[position->second];
  known.count += entry.count;
  known.jobs.merge(entry.jobs);
  known.may_hide_callers = known.may_hide_callers || entry.may_hide_callers;
  if (entry.is_error && !std::exchange(known.is_error, true)) known.advice = entry.advice;
  std::vector<std::string> identities;
  identities.reserve(known.steps.size());
  for (const Entry::Step& step : known.steps) identities.push_back(step.role + step.Identity());
  for (Entry::Step& step : entry.steps) {
    const auto same = std::ranges::find(identities, step.role + step.Identity());
    if (same == identities.end()) {
      known.steps.push_back(std::move(step));
    } else {
      known.steps[same - identities.begin()].ranks.merge(step.ranks);
      *same = "\n";  // Two steps of one entry may be at the same place.
    }
  }
  return false;
}

void Report::Arrange() {
  std::ranges::stable_partition(entries, &Entry::is_error);
  hints.clear();
  if (std::ranges::any_of(entries, LacksSourceLines))
    hints.emplace_back("compile with -g to see source lines here");
  if (std::ranges::any_of(entries, MayConcernFortranCopy)) {
    hints.emplace_back(
        "with mpif.h or the module mpi, the compiler passes an array section or an expression as a "
        "copy "
        "that is gone after the call; give nonblocking calls contiguous variables, or use mpi_f08");
  }
  if (std::ranges::any_of(entries, &Entry::may_hide_callers)) {
    hints.emplace_back(
        "Valgrind counts accesses as repeats if their four innermost frames are equal, so other "
        "callers "
        "may have the same bug; run again once this one is mended");
  }
}

int64_t Report::Count(bool errors) const {
  return std::ranges::count(entries, errors, &Entry::is_error);
}

int Report::Ranks() const {
  return jobs.empty() ? 0 : std::ranges::max_element(jobs, {}, &Job::ranks)->ranks;
}

int Report::JobStatus() const {
  const auto failed = std::ranges::find_if(jobs, &Job::status);
  return failed == jobs.end() ? 0 : failed->status;
}

bool Report::IsComplete() const { return std::ranges::all_of(jobs, &Job::is_complete); }

std::string Report::Summary() const {
  std::string text = Cat(Plural(Count(true), "error"), " and ", Plural(Count(false), "warning"),
                         jobs.size() == 1 ? " on " + Plural(Ranks(), "rank")
                                          : " in " + Plural(std::ssize(jobs), "job"));
  if (ignored != 0) text += Cat(", ", ignored, " ignored");
  if (!known.empty()) text += Cat(", ", known.size(), " in the baseline");
  if (JobStatus() != 0) {
    text += jobs.size() == 1 ? Cat("; the job ended with status ", JobStatus())
                             : Cat("; ", std::ranges::count_if(jobs, &Job::status), " failed");
  }
  return IsComplete() ? text : text + "; incomplete";
}

std::vector<std::string> Report::DescribeFailures() const {
  std::vector<std::string> lines;
  for (const Job& job : jobs) {
    if (!job.is_complete) {
      lines.push_back(
          Cat(job.command, ": it had not ended; it is still running, or mpiexec was killed"));
    } else if (job.status != 0) {
      lines.push_back(Cat(job.command, ": it ended with status ", job.status,
                          job.failure.empty() ? "" : ": ", job.failure));
    }
  }
  return lines;
}

std::vector<std::string> Report::DescribeUnchecked() const {
  std::vector<std::string> lines;
  lines.reserve(unchecked.size());
  for (const auto& [what, ranks] : unchecked)
    lines.push_back(Cat(what, ", on ", DescribeRanks(ranks)));
  return lines;
}

Report Merge(std::vector<Report> reports) {
  Report merged;
  Entries entries;
  Entries known;
  for (Report& report : reports) {
    const auto first_job = static_cast<int>(merged.jobs.size());
    for (const auto& [from, to] : {std::pair(&report.entries, &entries), {&report.known, &known}}) {
      for (Entry& entry : *from) {
        for (const int job : std::exchange(entry.jobs, {})) entry.jobs.insert(first_job + job);
        to->Add(std::move(entry));
      }
    }
    merged.jobs.insert(merged.jobs.end(), report.jobs.begin(), report.jobs.end());
    merged.ignored += report.ignored;
    merged.has_stacks = merged.has_stacks && report.has_stacks;
    for (auto& [what, ranks] : report.unchecked) merged.unchecked[what].merge(ranks);
    if (&report == &reports.front()) {
      merged.unused_rules = report.unused_rules;
      merged.unused_baseline = report.unused_baseline;
    }
    KeepCommon(merged.unused_rules, report.unused_rules);
    KeepCommon(merged.unused_baseline, report.unused_baseline);
  }
  merged.entries = entries.all();
  merged.known = known.all();
  return merged;
}

}  // namespace limpid::tools
