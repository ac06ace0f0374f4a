#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "diag/choices.h"
#include "tools/mpiexec/checking/dependence_graph.h"
#include "tools/mpiexec/checking/publisher.h"
#include "tools/mpiexec/checking/stack_survey.h"
#include "tools/mpiexec/checking/wait_graph.h"
#include "tools/mpiexec/command_line/plan.h"
#include "tools/mpiexec/hosts/cluster.h"
#include "tools/mpiexec/ranks/verdict.h"
#include "tools/mpiexec/variables/variable_server.h"
#include "tools/report/valgrind_reader.h"

namespace limpid::tools {

// Gathers what the debug library and Valgrind find in a job, and what its ranks' ends come to. Its
// methods return text for the user.
class Collector {
 public:
  // `publisher` is that of the job's earlier runs, or null.
  Collector(const Options& options, const Plan& plan, std::shared_ptr<Publisher> publisher)
      : plan_(plan),
        publisher_(publisher ? std::move(publisher) : std::make_shared<Publisher>(options)) {}

  void AddRanks(int count);

  // What a rank's messages count from.
  struct Origin {
    int first_rank;
    std::optional<Cluster::ClockOffset> clock;
  };

  Symbolizer& symbolizer() { return resolver_.symbolizer(); }
  const std::shared_ptr<Publisher>& publisher() { return publisher_; }

  // Returns false if the message is none of the debug library's.
  bool Take(int rank, const Origin& origin, const PmiMessage& message);
  // Nothing if the message is no question about variables.
  std::optional<std::string> Answer(int rank, const PmiMessage& question);
  // A kXml frame's text. An empty one says that the rank has ended.
  void AddValgrindOutput(int rank, int first_rank, std::string_view text, bool reached_finalize);
  // A verdict that has a kind becomes a finding.
  void AddVerdict(int rank, const Verdict& verdict);

  // What is not to wait for the final report. Call it several times a second while it `has_work`.
  std::string Update();
  bool has_work() const {
    return survey_ || (plan_.gathers && publisher_->has_work()) || has_long_polls_;
  }

  // Call it now and then. Returns whether a deadlock has just been proved.
  bool FindDeadlock();
  // The same for ranks that have hung in polls for that long. The warning lasts as long as they do,
  // or for good once the job `is_ending`.
  bool FindPollingHang(int64_t duration, bool is_ending);
  bool IsStuckBySteering(const std::set<int>& running) const;

  void BeginSurvey(std::set<int> ranks) { survey_.emplace(std::move(ranks)); }
  bool is_surveying() const { return survey_.has_value(); }
  bool IsSurveyOver() const { return survey_ && survey_->IsOver(); }
  // With a `timeout`, in seconds, the stacks become a finding.
  std::string EndSurvey(int64_t timeout);

  // Adds what can be said only of the whole run, and returns what there is to say of that.
  struct Summary {
    std::map<std::string, std::string> findings;  // By identity, in words. Only if it is steered.
    bool has_error = false;
    std::vector<ChoiceNote> choices;
  };
  Summary EndRun(bool has_failed);

 private:
  struct Rank {
    std::optional<StackId> started;  // Its proof that it runs on the debug library.
    StackId exiting = 0;
    bool has_crashed = false;
    std::map<std::string, ValgrindReader> processes;  // Those under Valgrind, by the agent's name.
  };

  void Add(Entry entry);
  void AddDependences(int rank, int first_rank, const PmiMessage& message);
  void TakeErrors(int rank, bool is_at_end, bool reached_finalize);
  void RequireProofs(bool has_failed);

  const Plan& plan_;
  const std::shared_ptr<Publisher> publisher_;
  Resolver resolver_;
  std::deque<Rank> ranks_;
  WaitGraph waits_;
  bool waits_changed_ = false;
  std::optional<int64_t> deadlock_proved_;
  bool has_long_polls_ = false;
  DependenceGraph dependences_;
  VariableServer variables_;
  Summary summary_;
  std::optional<StackSurvey> survey_;
  std::string urgent_text_;
};

}  // namespace limpid::tools
