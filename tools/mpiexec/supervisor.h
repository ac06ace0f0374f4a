#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "tools/mpiexec/collector.h"
#include "tools/mpiexec/output.h"
#include "tools/mpiexec/plan.h"
#include "tools/mpiexec/pmi_server.h"
#include "tools/mpiexec/processes.h"

namespace limpid::tools {

// Runs a job to its end. A failure that could leave the other ranks waiting ends them all.
class Supervisor {
 public:
  Supervisor(const Options& options, const Plan& plan);

  // Returns the exit status, once no process of the job is left.
  int Run();

 private:
  struct Rank {
    pid_t pid;  // 0 once it has exited.
    LineForwarder output;
    LineForwarder errors;
    Descriptor xml;
  };

  enum class Ending : uint8_t { kNo, kGrace, kTerminated };

  void StartRanks(const Plan& plan);
  std::optional<std::string> TakeExtension(int rank, const PmiMessage& message);
  std::string Spawn(const PmiMessage& request);
  void HandleEvents();
  int Timeout() const;
  bool MayShowPrompt() const;
  bool Serve(int rank);
  void HandleSignals();
  void Reap();
  void OnExit(int rank, int wait_status);
  void CheckProgress();
  void Escalate();

  // Only the first failure counts.
  void NoteFailure(int status, const std::string& message);
  void EndJob(int64_t grace);

  const Options& options_;
  const Plan& plan_;
  Collector collector_;
  const Spawner spawner_;
  PmiServer pmi_;
  OutputSink output_;
  OutputSink errors_;
  std::deque<Rank> ranks_;
  int running_ = 0;
  bool has_children_ = true;
  std::vector<int> left_before_init_;
  std::optional<int> status_;
  bool interrupted_ = false;
  Ending ending_ = Ending::kNo;
  int64_t deadline_ = 0;
  int64_t last_deadlock_search_ = 0;
};

}  // namespace limpid::tools
