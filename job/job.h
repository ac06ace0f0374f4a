#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "base/pinned.h"
#include "job/pmi_message.h"

namespace limpid {

class PmixClient;

// This process's place in its job, and its line to the launcher, which speaks PMI-1 or PMIx. A
// program that was started alone is a job of one rank.
class Job : Pinned {
 public:
  Job();
  ~Job();

  // "rank 3 on host b", at any time.
  static std::string DescribeThisProcess();
  static int RankOfThisProcess();

  int rank() const { return rank_; }
  int size() const { return size_; }
  int program_number() const { return program_number_; }
  // The same on all ranks, and another in every other job.
  uint64_t id() const { return id_; }
  // Reports number the ranks of spawned jobs on from those of earlier jobs. This is rank 0's
  // number.
  int first_number() const { return first_number_; }
  // In ascending order.
  const std::vector<int>& ranks_on_this_host() const { return ranks_on_this_host_; }
  // By rank; equal for the ranks of a host. Empty if there is one host, or the launcher has not
  // said.
  const std::vector<int>& host_labels() const { return host_labels_; }
  int UniverseSize();
  bool may_meet_other_hosts() const;
  // Whether there is a launcher that takes a Request.
  bool has_launcher() const { return socket_.is_open(); }
  pid_t launcher_process() const;  // 0 if there is none.

  // Whether the launcher is Limpid's own, which listens to findings and waits.
  bool has_own_launcher() const { return has_own_launcher_; }

  // Sends a line that has no answer. Returns false if the launcher is gone.
  bool Tell(std::string_view message);

  // What a rank has Put before a Barrier, all can Get after it. Neither takes spaces.
  void Put(std::string_view key, std::string_view value);
  std::string Get(int publisher, std::string_view key);
  void Barrier();

  // Ends the process if the launcher is gone, since nobody would end it after a peer's death.
  void RequireLauncher() const;

  // Any request of PMI-1, or of Limpid's launcher. The answer may be a refusal.
  PmiMessage Request(std::string_view request, std::string_view expected_reply);

  // Between these two, the end of this process is no failure. Only Limpid's launcher can be told of
  // both, so another is told nothing unless `for_good`.
  void Finalize(bool for_good);
  void Resume();
  [[noreturn]] void Abort(int code);

 private:
  PmiMessage Ask(std::string_view request, std::string_view expected_reply);

  void StartWithPmi();
  void StartWithPmix();
  void FindRanksOnThisHost();

  std::unique_ptr<PmixClient> pmix_;
  Descriptor socket_;
  std::string received_;
  std::string store_name_;
  uint64_t id_ = 0;
  std::vector<int> ranks_on_this_host_;
  std::vector<int> host_labels_;
  int first_number_ = 0;
  int rank_ = 0;
  int size_ = 1;
  int program_number_ = 0;
  bool has_own_launcher_ = false;
  bool is_finalized_ = false;
};

// The exit status that stands for an abort code: its low byte, but 0 only for the code 0.
int ExitStatusFor(int abort_code);

// Another launcher may leave the job waiting for a rank that has failed, unless it is told. A
// signal handler may call this.
void AskOtherLauncherToEndJob(int status);

std::string HostName();
// For messages: the name by which Limpid's launcher knows this host, if one does.
std::string HostLabel();

}  // namespace limpid
