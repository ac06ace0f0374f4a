#pragma once

#include <deque>
#include <optional>

#include "tools/mpiexec/checking/collector.h"
#include "tools/mpiexec/command_line/plan.h"
#include "tools/mpiexec/hosts/cluster.h"
#include "tools/mpiexec/hosts/placement.h"
#include "tools/mpiexec/ranks/output.h"
#include "tools/mpiexec/ranks/pmi_server.h"
#include "tools/mpiexec/ranks/trace_writer.h"
#include "tools/mpiexec/ranks/verdict.h"

namespace limpid::tools {

// Runs a job to its end. A failure that could leave the other ranks waiting ends them all.
class Supervisor final : Cluster::Listener {
 public:
  struct Outcome : Collector::Summary {
    int status;
    std::string failure;
    bool was_interrupted;
    bool is_order_impossible;  // The run was given up, as it could not make the wanted choices.
  };

  // `publisher` is that of the job's earlier runs, if any.
  explicit Supervisor(const Options& options, std::shared_ptr<Publisher> publisher = {});

  // Returns once no process of the job is left.
  Outcome Run();
  // Gives the report on one run, and returns the exit status.
  int Finish(Outcome outcome);
  const std::shared_ptr<Publisher>& publisher() { return collector_.publisher(); }

 private:
  struct Rank {
    int agent;
    LineForwarder output;
    LineForwarder errors;
    LastWords last_words = {};

    bool is_running = true;
  };

  void StartJob(const Plan& plan, const std::vector<Placer::Place>& places);
  LineForwarder ForwarderFor(int rank, const std::string& host, bool is_for_errors);
  std::string Spawn(const PmiMessage& request);
  std::string Describe(int rank) const;

  void HandleEvents();
  bool MayShowPrompt() const;
  void ForwardInput();
  void HandleSignals();
  bool Reap();
  void OnFrame(int agent, const Frame& frame) override;
  void OnRankFrame(int number, const Frame& frame);
  std::optional<std::string> TakeExtension(int rank, const PmiMessage& message);
  std::set<int> RunningRanks() const;
  void OnExit(int number, int wait_status);
  void OnLoss(int agent, const std::string& message) override;
  void OnShellWords(const std::string& line) override { Say(line); }
  void OnVerdict(int rank, const Verdict& verdict);
  // Unless `ends_job`, the job goes on once the stacks are shown.
  void BeginSurvey(bool ends_job);
  void EndSurvey();
  void CheckHangs();
  void CheckFindings();
  void CheckProgress();
  void EndChildren();

  void Say(const std::string& message);
  // Only the first failure counts.
  void NoteFailure(int status, const std::string& message);
  void EndJob(int64_t grace);

  const Options& options_;
  const Parameters parameters_;
  const Allocation allocation_;
  Placer placer_;
  const Plan plan_;
  Collector collector_;
  const Subreaper subreaper_{SIGCHLD, SIGINT,  SIGTERM, SIGHUP, SIGQUIT,
                             SIGUSR1, SIGUSR2, SIGPIPE, SIGTSTP};
  Cluster cluster_;
  PmiServer pmi_;
  OutputSink output_;
  OutputSink errors_;
  std::deque<Rank> ranks_;
  int running_ = 0;
  std::vector<int> left_before_init_;
  std::optional<int> status_;
  std::string failure_;
  bool failed_by_exit_ = false;
  bool wants_input_ = false;
  bool interrupted_ = false;
  bool is_ending_ = false;
  const int64_t started_;
  TraceWriter trace_;
  bool shows_last_fragments_ = false;
  int64_t last_deadlock_search_ = 0;
  bool is_deadlocked_ = false;
  bool is_order_impossible_ = false;
  bool ends_after_survey_ = false;
  bool has_timed_out_ = false;
  bool has_explained_dwarf_ = false;
};

}  // namespace limpid::tools
