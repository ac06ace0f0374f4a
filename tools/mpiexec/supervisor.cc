#include "tools/mpiexec/supervisor.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/clock.h"
#include "base/error.h"
#include "base/job.h"
#include "base/launch_protocol.h"
#include "tools/common/installation.h"

namespace limpid::tools {
namespace {

constexpr int64_t kGraceAfterFailure = 200 * kMillisecond;  // For the others' last words.
constexpr int64_t kGraceForLeftovers = 2 * kSecond;         // Such as a `tee` that a rank started.
constexpr int64_t kGraceBeforeKill = 3 * kSecond;
constexpr int64_t kDeadlockSearchInterval = 100 * kMillisecond;
constexpr int kPromptMilliseconds = 100;

std::string SignalName(int signal) {
  const char* name = sigabbrev_np(signal);
  return name == nullptr ? Cat("signal ", signal) : Cat("SIG", name, " (", strsignal(signal), ")");
}

}  // namespace

Supervisor::Supervisor(const Options& options, const Plan& plan)
    : options_(options),
      plan_(plan),
      collector_(options, plan),
      pmi_([this](int rank, const PmiMessage& message) { return TakeExtension(rank, message); }),
      output_(STDOUT_FILENO),
      errors_(STDERR_FILENO) {}

int Supervisor::Run() {
  StartRanks(plan_);
  Reap();
  while (has_children_) {
    CheckProgress();
    HandleEvents();
    if (ending_ != Ending::kNo && Now() >= deadline_) Escalate();
  }
  for (Rank& rank : ranks_) {
    for (LineForwarder* stream : {&rank.output, &rank.errors}) {
      stream->Drain();
      stream->FlushPartialLine();
    }
  }
  CheckProgress();
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
    if (!ranks_[rank].xml.is_open()) continue;
    collector_.AddValgrindOutput(rank, ranks_[rank].xml,
                                 pmi_.stage(rank) == PmiServer::Stage::kFinalized);
  }
  int status = status_.value_or(0);
  errors_.Write(this, collector_.Finish(status));
  return status;
}

std::optional<std::string> Supervisor::TakeExtension(int rank, const PmiMessage& message) {
  if (message.command() == SpawnRequest::kCommand) return Spawn(message);
  if (collector_.Take(rank, pmi_.FirstOfJob(rank), message)) return "";
  return std::nullopt;
}

std::string Supervisor::Spawn(const PmiMessage& request) {
  std::string refusal = "the job is ending";
  try {
    if (ending_ == Ending::kNo) {
      StartRanks(Plan(options_.Spawning(SpawnRequest::Decode(request)), &plan_));
      return Cat("cmd=", SpawnRequest::kAnswer, " rc=0");
    }
  } catch (const Failure& failure) {
    refusal = failure.what();
  } catch (const CannotRun& cannot) {
    refusal = cannot.cause;
  }
  return Cat("cmd=", SpawnRequest::kAnswer, " rc=1 msg=", PercentEncoded(refusal));
}

void Supervisor::StartRanks(const Plan& plan) {
  try {
    const JobSetup job(
        plan.ranks, pmi_.AddJob(plan.ranks, plan.entries[0].environment.Has(launch::kParentPort)));
    collector_.AddRanks(plan.ranks);
    for (size_t program = 0; program < plan.entries.size(); ++program) {
      for (int i = 0; i < plan.entries[program].ranks; ++i, ++running_) {
        const auto number = static_cast<int>(ranks_.size());
        RankProcess process = spawner_.Spawn(plan.entries[program], number - job.first_number, job);
        pmi_.Connect(number, static_cast<int>(program), std::move(process.pmi));
        ranks_.push_back({process.pid,
                          {std::move(process.output), output_},
                          {std::move(process.errors), errors_},
                          std::move(process.xml)});
      }
    }
  } catch (const Failure& failure) {
    NoteFailure(1, failure.what());
    EndJob(0);
  }
}

void Supervisor::HandleEvents() {
  std::vector<pollfd> watched;
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
    watched.push_back({ranks_[rank].output.descriptor(), POLLIN, 0});
    watched.push_back({ranks_[rank].errors.descriptor(), POLLIN, 0});
    watched.push_back({pmi_.descriptor(rank), POLLIN, 0});
  }
  watched.push_back({spawner_.signal_descriptor(), POLLIN, 0});
  if (poll(watched.data(), watched.size(), Timeout()) == 0 && MayShowPrompt()) {
    ranks_[0].output.FlushPartialLine();
    ranks_[0].errors.FlushPartialLine();
  }
  auto event = watched.begin();
  for (int rank = 0; event + 1 != watched.end(); ++rank) {  // A spawn adds ranks on the way.
    if (event++->revents != 0) ranks_[rank].output.Forward();
    if (event++->revents != 0) ranks_[rank].errors.Forward();
    if (event++->revents != 0) Serve(rank);
  }
  if (event->revents != 0) HandleSignals();
}

// In a file, a whole line matters more than a timely one.
bool Supervisor::MayShowPrompt() const {
  return !ranks_.empty() &&
         (ranks_[0].output.has_partial_line() || ranks_[0].errors.has_partial_line()) &&
         (plan_.ranks == 1 || output_.is_terminal());
}

int Supervisor::Timeout() const {
  if (MayShowPrompt()) return kPromptMilliseconds;
  if (ending_ == Ending::kNo) return -1;
  return static_cast<int>(std::max<int64_t>(0, (deadline_ - Now()) / kMillisecond + 1));
}

bool Supervisor::Serve(int rank) {
  bool has_more = false;
  try {
    has_more = pmi_.Serve(rank);
  } catch (const Failure& failure) {
    NoteFailure(1, Cat("rank ", rank, " failed: ", failure.what()));
    EndJob(0);
  }
  if (const auto& abort = pmi_.first_abort()) {
    NoteFailure(ExitStatusFor(abort->code), "");  // The rank has said why.
    EndJob(kGraceAfterFailure);
  }
  errors_.Write(this, collector_.TakeUrgentText());
  return has_more;
}

void Supervisor::HandleSignals() {
  while (const int signal = spawner_.TakeSignal()) {
    if (signal == SIGUSR1 || signal == SIGUSR2) {
      for (const Rank& rank : ranks_) {
        if (rank.pid != 0) kill(rank.pid, signal);
      }
    } else if (signal == SIGQUIT) {
      errors_.Write(this, collector_.DescribeWaits());
    } else if (signal != SIGCHLD && signal != SIGPIPE) {
      NoteFailure(128 + signal, Cat("ending the job on ", SignalName(signal)));
      EndJob(0);
      if (std::exchange(interrupted_, true)) deadline_ = 0;  // The user has lost patience.
    }
  }
  Reap();
}

void Supervisor::Reap() {
  int wait_status = 0;
  pid_t pid = 0;
  while ((pid = waitpid(-1, &wait_status, WNOHANG)) > 0) {
    const auto rank = std::ranges::find(ranks_, pid, &Rank::pid);
    if (rank != ranks_.end()) OnExit(static_cast<int>(rank - ranks_.begin()), wait_status);
  }
  has_children_ = pid == 0;
}

void Supervisor::OnExit(int rank, int wait_status) {
  ranks_[rank].pid = 0;
  --running_;
  ranks_[rank].output.Drain();
  ranks_[rank].errors.Drain();
  while (Serve(rank)) {
  }
  pmi_.NoteExit(rank);
  const PmiServer::Stage stage = pmi_.stage(rank);
  if (WIFSIGNALED(wait_status)) {
    const int signal = WTERMSIG(wait_status);
    NoteFailure(128 + signal, Cat("rank ", rank, " was killed by ", SignalName(signal)));
  } else if (WEXITSTATUS(wait_status) != 0) {
    NoteFailure(WEXITSTATUS(wait_status),
                Cat("rank ", rank, " exited with status ", WEXITSTATUS(wait_status)));
  } else if (stage == PmiServer::Stage::kInitialized) {
    NoteFailure(1, Cat("rank ", rank, " exited without calling MPI_Finalize"));
  } else {
    if (stage == PmiServer::Stage::kStarted) left_before_init_.push_back(rank);
    return;
  }
  // After MPI_Finalize nobody waits for it, and the others may still have reports to print.
  if (stage != PmiServer::Stage::kFinalized) EndJob(kGraceAfterFailure);
}

void Supervisor::CheckProgress() {
  if (ending_ == Ending::kNo && Now() - last_deadlock_search_ > kDeadlockSearchInterval) {
    last_deadlock_search_ = Now();
    if (collector_.FindDeadlock()) {
      errors_.Write(this, collector_.TakeUrgentText());
      NoteFailure(1, "");
      EndJob(0);
    }
  }
  for (const int rank : left_before_init_) {
    if (!pmi_.IsInMpiJob(rank)) continue;
    NoteFailure(
        1, Cat("rank ", rank, " exited without calling MPI_Init, where the others wait for it"));
    EndJob(0);
  }
  for (const int error : {output_.error(), errors_.error()}) {
    if (error == EPIPE) NoteFailure(128 + SIGPIPE, "");
    if (error != 0) {
      NoteFailure(1, Cat("cannot write the job's output: ", std::strerror(error)));
      EndJob(0);
    }
  }
  if (running_ == 0) EndJob(kGraceForLeftovers);
}

void Supervisor::Escalate() {
  const bool first = std::exchange(ending_, Ending::kTerminated) == Ending::kGrace;
  // On SIGTERM each Valgrind prints a stack and its leaks, which would bury the actual failure.
  const bool gently = first && (interrupted_ || !plan_.uses_memcheck);
  const auto& abort = pmi_.first_abort();
  const pid_t spared = first && abort ? ranks_[abort->rank].pid : 0;  // It is on its way out.
  for (const pid_t pid : Descendants()) {
    if (pid != spared) kill(pid, gently ? SIGTERM : SIGKILL);
  }
  deadline_ = Now() + (first ? kGraceBeforeKill : kGraceAfterFailure);
}

void Supervisor::NoteFailure(int status, const std::string& message) {
  if (status_) return;
  status_ = status;
  if (!message.empty()) errors_.Write(this, Cat(ToolName(), ": ", message, "\n"));
}

void Supervisor::EndJob(int64_t grace) {
  if (ending_ != Ending::kNo) return;
  ending_ = Ending::kGrace;
  deadline_ = Now() + grace;
}

}  // namespace limpid::tools
