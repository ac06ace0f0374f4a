#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "diag/finding.h"
#include "diag/symbolizer.h"

namespace limpid::tools {

// One bug, however many ranks have met it, and however often.
struct Entry {
  struct Step {
    // Without a line, it names the function, if that is known.
    std::string Place() const;
    bool IsAtSamePlaceAs(const Step& other) const {
      return !frames.empty() && !other.frames.empty() && frames[0].IsSameAs(other.frames[0]);
    }

    std::string role;
    std::set<int> ranks;
    std::string call;  // The function of MPI or of the C library that the user called, if any.
    std::string detail;
    std::vector<SourceLocation> frames;  // The user's, innermost first.
  };

  static Step Resolve(const Finding::Step& step, Symbolizer& symbolizer);
  static Entry Resolve(const Finding& finding, Symbolizer& symbolizer);

  std::set<int> Ranks() const;
  const char* Severity() const { return is_error ? "error" : "warning"; }

  std::string kind;
  bool is_error = true;
  std::string summary;
  std::string advice;
  std::vector<Step> steps;
  int64_t count = 1;
  std::vector<std::pair<int, int>> waits_for;  // The edges of a deadlock.
  bool is_from_valgrind = false;
};

struct Report {
  // Merges it with an entry of the same kind at the same places.
  void Add(Entry entry);

  int64_t Count(bool errors) const;
  std::string Summary() const;

  std::vector<Entry> entries;
  std::vector<std::string> hints;
  std::string command;
  int ranks = 0;
  int job_status = 0;
  int64_t ignored = 0;

 private:
  std::map<std::string, size_t> positions_;
};

// "ranks 0-3, 7".
std::string DescribeRanks(const std::set<int>& ranks);

// The user's source files, for quoting.
class Sources {
 public:
  // Empty if the line cannot be read. Control characters become spaces, and long lines are cut.
  std::string Line(const std::string& file, int line);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

// The renderings.
std::string AsText(const Entry& entry, Sources& sources);
std::string AsText(const Report& report);
std::string AsJson(const Report& report);
std::string AsSarif(const Report& report);
std::string AsHtml(const Report& report);

}  // namespace limpid::tools
