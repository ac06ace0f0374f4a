#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/report/entry.h"

namespace limpid::tools {

// Entries in the order of their first occurrence.
class Entries {
 public:
  // Merges it with the one of the same identity. Returns whether there was none.
  bool Add(Entry entry);

  const std::vector<Entry>& all() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  std::unordered_map<std::string, size_t> positions_;
};

// The verdict on one job, or on many.
struct Report {
  struct Job {
    std::string command;
    int ranks = 0;
    int status = 0;
    bool is_complete = true;   // False while it runs, and so if its launcher was killed.
    std::string failure = {};  // What the launcher said of a status that is not 0.
  };

  // Puts errors first, and adds the hints that the findings call for.
  void Arrange();

  int64_t Count(bool errors) const;
  int Ranks() const;      // Of the largest job.
  int JobStatus() const;  // The first that is not 0.
  bool IsComplete() const;
  bool HasFailingFindings() const {
    return Count(true) != 0 || (warnings_fail && Count(false) != 0);
  }
  std::string Summary() const;
  // A line for each job that failed or did not end, and for each thing that was not checked.
  std::vector<std::string> DescribeFailures() const;
  std::vector<std::string> DescribeUnchecked() const;

  std::vector<Job> jobs;
  std::vector<Entry> entries;
  std::vector<Entry> known;  // Those that a baseline has.
  int64_t ignored = 0;
  std::map<std::string, std::set<int>> unchecked;  // What, and on which ranks.
  std::vector<std::string> hints;
  std::vector<std::string> unused_rules;
  std::vector<std::string> unused_baseline;
  bool warnings_fail = false;
  bool has_stacks = true;  // False if a Limpid wrote it that knew only a call's own frame.
};

// Rules and baseline entries are unused if they are so in every report.
Report Merge(std::vector<Report> reports);

}  // namespace limpid::tools
