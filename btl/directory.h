#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/pinned.h"
#include "btl/contact.h"
#include "job/job.h"

namespace limpid::btl {

// Numbers the processes that this one knows. A rank of this job has its rank as its number.
// Processes of other jobs, the foreign ones, follow as they become known, so their numbers mean
// nothing to anybody else.
class Directory : Pinned {
 public:
  explicit Directory(Job& job);

  int self() const { return job_.rank(); }
  int size() const { return next_number_; }
  bool IsForeign(int process) const { return process >= job_.size(); }

  // The transports add their addresses.
  Contact& own();
  // Collective. From now on ContactOf works for the ranks of the job.
  void PublishToJob();

  // Returns the process's number. Throws a Failure if it runs another library.
  int Admit(const Contact& contact);
  const Contact& ContactOf(int process);
  // "rank 3 on host b".
  std::string Describe(int process);

  // Whether the end of a process concerns this one: it is of this job, or in some group.
  bool IsNeeded(int process) const { return !IsForeign(process) || holds_.contains(process); }
  void Hold(int process) { ++holds_[process]; }
  void Release(int process) {
    if (--holds_[process] == 0) holds_.erase(process);
  }

 private:
  void RequireSameLibrary(const Contact& other);

  Job& job_;
  std::optional<Contact> own_;  // A job on one host may never need it.
  int next_number_;
  std::map<int, Contact> contacts_;
  std::map<std::pair<uint64_t, int>, int> foreign_numbers_;
  std::map<int, int> holds_;
};

}  // namespace limpid::btl
