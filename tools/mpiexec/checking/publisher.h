#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "tools/mpiexec/command_line/options.h"
#include "tools/report/baseline.h"
#include "tools/report/ignore_list.h"
#include "tools/report/report_files.h"

namespace limpid::tools {

// A job's report, as the terminal and the files get it: while the job runs, and at its end. Its
// methods return text for the user.
class Publisher {
 public:
  // Fails now, not after the job, on a bad ignore file or baseline, or a report that cannot be
  // written. From now on the files no longer hold an earlier job's verdict.
  explicit Publisher(const Options& options);

  void CountRanks(int total) {
    job_.ranks = std::max(job_.ranks, total);
    has_changed_ = true;
  }
  // Returns whether it is new, and not ignored.
  bool Add(Entry entry);
  bool Ignores(const Entry& entry) { return ignore_list_.Covers(entry); }
  // A finding that is in the report only while it lasts, in place of the previous such.
  void SetPassing(std::optional<Entry> entry);
  // Leaves out all findings of that kind, earlier and later.
  void Excuse(std::string kind);
  void NoteUnchecked(const std::string& what, int rank);

  // What was shown while the job ran is repeated at the end if it may have scrolled away.
  void NoteJobOutput() { on_screen_.clear(); }

  // Call it several times a second while it `has_work`.
  std::string Update();
  bool has_work() const { return has_changed_ || !due_.empty(); }
  int64_t errors() const { return errors_; }  // As of the last Update.

  // Raises `status` if the findings call for it.
  std::string Finish(int& status, std::string failure);

 private:
  Report Snapshot() const;
  std::string ShowWhatIsDue(const Report& report);

  const Options& options_;
  const ReportFiles files_;
  IgnoreList ignore_list_;
  Baseline baseline_;
  Report::Job job_;
  Entries entries_;
  Entries ignored_;
  std::optional<Entry> passing_;
  std::set<std::string> excused_;
  std::map<std::string, std::set<int>> unchecked_;
  bool has_changed_ = false;
  int64_t next_update_ = 0;
  int64_t errors_ = 0;
  std::set<std::string> chosen_;        // The identities of those to show early.
  std::map<std::string, int64_t> due_;  // When, for those that have not been shown.
  size_t chosen_errors_ = 0;
  std::set<std::string> on_screen_;
};

}  // namespace limpid::tools
