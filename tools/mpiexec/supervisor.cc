#include "tools/mpiexec/supervisor.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <numeric>

#include "base/clock.h"
#include "base/error.h"
#include "diag/crash.h"
#include "diag/stack_depot.h"
#include "job/job.h"
#include "tools/common/installation.h"
#include "tools/common/words.h"
#include "tools/report/valgrind_limits.h"

namespace limpid::tools {
namespace {

constexpr int64_t kGraceAfterFailure = 200 * kMillisecond;  // For the others' last words.
constexpr int64_t kGraceForLeftovers = 2 * kSecond;         // Such as a `tee` that a rank started.
constexpr int64_t kDeadlockSearchInterval = 100 * kMillisecond;
constexpr int kPromptMilliseconds = 100;
constexpr int kTimedOut = 124;  // As timeout(1) has it.

// With each %x replaced by its field.
std::string Expanded(std::string_view pattern, const std::map<char, std::string>& fields) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const bool is_field =
        pattern[i] == '%' && i + 1 < pattern.size() && fields.contains(pattern[i + 1]);
    text += is_field ? fields.at(pattern[++i]) : std::string(1, pattern[i]);
  }
  return text;
}

Allocation AllocationFor(const Options& options) {
  Environment environment;
  // The parent of such a job listens on this host alone.
  if (options.is_spawned) environment.UnsetAll("");
  return Allocation(environment);
}

}  // namespace

Supervisor::Supervisor(const Options& options, std::shared_ptr<Publisher> publisher)
    : options_(options),
      parameters_(options.parameters),
      allocation_(AllocationFor(options)),
      placer_(options, allocation_),
      plan_(options, parameters_, placer_.has_other_hosts()),
      collector_(options, plan_, std::move(publisher)),
      cluster_({options, allocation_, parameters_, subreaper_},
               parameters_.Size(Parameter::kNetworkTimeout), *this),
      pmi_([this](int rank, const PmiMessage& message) { return TakeExtension(rank, message); },
           [this](int rank, std::string_view line) {
             cluster_.Send(ranks_[rank].agent, Frame::Kind::kPmi, rank, line);
           }),
      output_(STDOUT_FILENO),
      errors_(STDERR_FILENO),
      started_(Now()),
      trace_(options.trace_file, started_) {}

Supervisor::Outcome Supervisor::Run() {
  const std::vector<Placer::Place> places = placer_.PlaceJob(options_.programs);
  for (const Host& host : options_.shows_allocation ? placer_.hosts() : HostList())
    Say(Cat("host ", host.name, " has ", Plural(host.slots, "slot")));
  if (!options_.output_directory.empty())
    std::filesystem::create_directories(options_.output_directory);
  if (const std::vector<int>& chosen = options_.memcheck_ranks;
      !chosen.empty() && chosen.front() >= std::ssize(places))
    Fail("--memcheck-ranks names none of the job's ", Plural(std::ssize(places), "rank"));
  if (options_.input_rank >= std::ssize(places))
    Fail("--stdin names none of the job's ", Plural(std::ssize(places), "rank"));
  StartJob(plan_, places);
  while (!cluster_.is_over()) {
    HandleEvents();
    CheckProgress();
  }
  EndChildren();
  for (Rank& rank : ranks_) {
    rank.output.FlushPartialLine();
    rank.errors.FlushPartialLine();
  }
  EndSurvey();
  CheckProgress();
  if (shows_last_fragments_) errors_.Write(this, trace_.DescribeLastFragments());
  try {
    trace_.Finish();
  } catch (const Failure& failure) {
    Say(failure.what());
    NoteFailure(1, "");
  }

  const int status = status_.value_or(0);
  return {collector_.EndRun(status != 0), status, failure_, interrupted_, is_order_impossible_};
}

int Supervisor::Finish(Outcome outcome) {
  if (outcome.is_order_impossible)
    Say("the job cannot run in the order of --order; was that found with this program and input?");
  errors_.Write(this, plan_.gathers
                          ? publisher()->Finish(outcome.status, std::move(outcome.failure))
                          : collector_.Update());
  return outcome.status;
}

void Supervisor::StartJob(const Plan& plan, const std::vector<Placer::Place>& places) {
  const auto first = static_cast<int>(ranks_.size());
  std::map<int, std::vector<Order::Rank>> ranks_by_agent;
  std::vector<int> agents;
  std::vector<int> programs;
  try {
    for (const auto& [host, program, cores] : places) {
      const auto rank = static_cast<int>(agents.size());
      const int number = first + rank;
      if (options_.shows_map)
        Say(Cat("rank ", number, " runs ", plan.order.programs[program].command[0], " on host ",
                host));
      ranks_.push_back({cluster_.AgentOn(host), ForwarderFor(number, host, false),
                        ForwarderFor(number, host, true)});
      agents.push_back(ranks_.back().agent);
      programs.push_back(program);
      ranks_by_agent[agents.back()].push_back({rank, program, cores});
    }
  } catch (const Failure& failure) {
    NoteFailure(1, Cat("rank ", ranks_.size(), " cannot start on host ", places[agents.size()].host,
                       ": ", failure.what()));
    EndJob(0);
    return;
  }
  int slots = 0;
  for (const Host& host : placer_.hosts()) slots += host.slots;
  pmi_.AddJob(agents, programs, slots, plan.order.is_spawned);
  collector_.AddRanks(static_cast<int>(places.size()));
  running_ += static_cast<int>(places.size());
  Order order = plan.order;
  order.job_size = static_cast<int>(places.size());
  order.first_number = first;
  for (auto& [agent, ranks] : ranks_by_agent) {
    order.ranks = std::move(ranks);
    order.binding = placer_.BindingOn(cluster_.HostOf(agent));
    cluster_.Start(agent, order);
  }
  if (!cluster_.has_distant_agents()) return;
  for (OutputSink* sink : {&output_, &errors_})
    sink->WhileBlocked([this] { cluster_.KeepAlive(); });
}

LineForwarder Supervisor::ForwarderFor(int rank, const std::string& host, bool is_for_errors) {
  const std::string stream = is_for_errors ? "stderr" : "stdout";
  const std::map<char, std::string> fields{
      {'r', Cat(rank)}, {'h', host}, {'s', stream}, {'g', "0"}};
  const bool goes_to_errors = is_for_errors && !options_.merges_errors;
  const std::string tag = Expanded(options_.output_tag, fields);
  const std::string& pattern = goes_to_errors ? options_.error_pattern : options_.output_pattern;
  if (!pattern.empty()) return {nullptr, tag, Expanded(pattern, fields)};
  const std::string& directory = options_.output_directory;
  return {goes_to_errors ? &errors_ : &output_, tag,
          directory.empty() ? "" : Cat(directory, "/rank.", rank, ".", stream)};
}

std::string Supervisor::Spawn(const PmiMessage& request) {
  try {
    if (is_ending_) Fail("the job is ending");
    const Options options = options_.Spawning(SpawnRequest::Decode(request));
    const std::vector<Placer::Place> places = placer_.PlaceJob(options.programs);
    StartJob(Plan(options, parameters_, placer_.has_other_hosts(), &plan_), places);
    return Cat("cmd=", SpawnRequest::kAnswer, " rc=0");
  } catch (const Failure& failure) {
    return Cat("cmd=", SpawnRequest::kAnswer, " rc=1 msg=", PercentEncoded(failure.what()));
  }
}

std::string Supervisor::Describe(int rank) const {
  return Cat("rank ", rank, " on host ", cluster_.HostOf(ranks_[rank].agent));
}

void Supervisor::HandleEvents() {
  // In the background, reading from the terminal would stop this process.
  const bool may_read =
      wants_input_ && (isatty(STDIN_FILENO) == 0 || tcgetpgrp(STDIN_FILENO) == getpgrp());
  std::array<pollfd, 2> own{
      {{subreaper_.signal_descriptor(), POLLIN, 0}, {may_read ? STDIN_FILENO : -1, POLLIN, 0}}};
  const int timeout =
      MayShowPrompt() || options_.timeout != 0 || collector_.has_work() ? kPromptMilliseconds : -1;
  if (!cluster_.Wait(own, timeout) && MayShowPrompt()) {
    ranks_[0].output.FlushPartialLine();
    ranks_[0].errors.FlushPartialLine();
  }
  if (own[0].revents != 0) HandleSignals();
  if (own[1].revents != 0) ForwardInput();
}

// In a file, a whole line matters more than a timely one.
bool Supervisor::MayShowPrompt() const {
  return !ranks_.empty() &&
         (ranks_[0].output.has_partial_line() || ranks_[0].errors.has_partial_line()) &&
         (ranks_.size() == 1 || output_.is_terminal());
}

void Supervisor::ForwardInput() {
  static std::array<char, 64 << 10> block;  // The stack may be small.
  const ssize_t length = read(STDIN_FILENO, block.data(), block.size());
  if (length < 0 && (errno == EAGAIN || errno == EINTR)) return;
  wants_input_ = false;
  cluster_.Send(ranks_[options_.input_rank].agent, Frame::Kind::kInput, 0,
                {block.data(), static_cast<size_t>(std::max<ssize_t>(length, 0))});
}

void Supervisor::HandleSignals() {
  while (const int signal = subreaper_.TakeSignal()) {
    if (signal == SIGUSR1 || signal == SIGUSR2) {
      cluster_.SendToAll(Frame::Kind::kSignal, signal);
    } else if (signal == SIGQUIT) {
      BeginSurvey(false);
    } else if (signal == SIGTSTP) {
      cluster_.SendToAll(Frame::Kind::kSuspend, 0);
      raise(SIGSTOP);
    } else if (signal != SIGCHLD && signal != SIGPIPE) {
      NoteFailure(128 + signal, Cat("ending the job on ", SignalName(signal)));
      const bool is_impatient = std::exchange(interrupted_, true);
      if (is_impatient) cluster_.End({});
      if (signal == SIGTERM && plan_.order.is_debug && !is_impatient && !is_ending_) {
        BeginSurvey(true);
      } else {
        EndJob(0);
      }
    }
  }
  Reap();
}

// Returns whether any child is left.
bool Supervisor::Reap() {
  int wait_status = 0;
  pid_t pid = 0;
  while ((pid = waitpid(-1, &wait_status, WNOHANG)) > 0) cluster_.OnChildExit(pid, wait_status);
  return pid == 0;
}

// Remote shells end by themselves in a moment. The ranks of an agent that was killed do not.
void Supervisor::EndChildren() {
  for (const int64_t deadline = Now() + (status_ ? kSecond : 5 * kSecond); Reap();) {
    for (const pid_t pid : Now() > deadline ? Descendants() : std::vector<pid_t>())
      kill(pid, SIGKILL);
    pollfd signals{subreaper_.signal_descriptor(), POLLIN, 0};
    poll(&signals, 1, kPromptMilliseconds);
    subreaper_.TakeSignal();
  }
}

void Supervisor::OnFrame(int agent, const Frame& frame) {
  if (frame.kind == Frame::Kind::kTaken) {
    wants_input_ = true;
  } else if (frame.kind == Frame::Kind::kNote) {
    Say(frame.text);
  } else if (frame.kind == Frame::Kind::kFailure) {
    NoteFailure(static_cast<int>(frame.number),
                Cat("on host ", cluster_.HostOf(agent), ", ", frame.text));
    EndJob(0);
  } else if (frame.number < 0 || frame.number >= std::ssize(ranks_) ||
             ranks_[frame.number].agent != agent) {
    Fail("it spoke for rank ", frame.number);
  } else {
    try {
      OnRankFrame(static_cast<int>(frame.number), frame);
    } catch (const Failure& failure) {
      NoteFailure(1, Cat(Describe(static_cast<int>(frame.number)), " failed: ", failure.what()));
      EndJob(0);
    }
  }
}

void Supervisor::OnRankFrame(int number, const Frame& frame) {
  Rank& rank = ranks_[number];
  if (frame.kind == Frame::Kind::kOutput || frame.kind == Frame::Kind::kErrors) {
    if (options_.hides_output) return;
    if (frame.kind == Frame::Kind::kErrors && pmi_.stage(number) == PmiServer::Stage::kStarted &&
        rank.is_running && rank.last_words.TakeLoaderError(frame.text)) {
      return;
    }
    LineForwarder& stream = frame.kind == Frame::Kind::kOutput ? rank.output : rank.errors;
    stream.Add(frame.text);
    if (!frame.text.empty()) publisher()->NoteJobOutput();
    if (plan_.order.uses_valgrind && !has_explained_dwarf_ && SaysThatDwarfIsTooNew(frame.text)) {
      has_explained_dwarf_ = true;
      Say(kCureForNewDwarf);
      publisher()->NoteUnchecked(kCureForNewDwarf, number);
    }
    if (frame.text.empty()) stream.FlushPartialLine();
  } else if (frame.kind == Frame::Kind::kXml) {
    collector_.AddValgrindOutput(number, pmi_.FirstOfJob(number), frame.text,
                                 pmi_.stage(number) == PmiServer::Stage::kFinalized);
  } else if (frame.kind == Frame::Kind::kStack) {
    collector_.Take(number, {}, PmiMessage(Cat("cmd=", kStackCommand, frame.text)));
  } else if (frame.kind == Frame::Kind::kTrace) {
    const Cluster::ClockOffset clock =
        cluster_.ClockOf(rank.agent).value_or(Cluster::ClockOffset());
    trace_.Add(number, frame.text, std::midpoint(clock.least, clock.most));
  } else if (frame.kind == Frame::Kind::kDropped) {
    trace_.EndRank(number, ParseInteger(frame.text).value_or(0));
  } else if (frame.kind == Frame::Kind::kExit) {
    OnExit(number, static_cast<int>(ParseInteger(frame.text).value_or(0)));
  } else {
    if (plan_.order.is_debug && frame.text.starts_with("cmd=init ") &&
        frame.text.find(" client=limpid") == std::string::npos)
      Fail(
          "it has loaded another MPI, so nothing would be checked; name that with --abi, or if it "
          "is linked statically, link it again");
    pmi_.Receive(number, frame.text);
    if (const auto& abort = pmi_.first_abort()) {
      NoteFailure(ExitStatusFor(abort->code), "");  // The rank has said why.
      EndJob(kGraceAfterFailure);
    }
    if (!plan_.gathers) errors_.Write(this, collector_.Update());
  }
}

std::optional<std::string> Supervisor::TakeExtension(int rank, const PmiMessage& message) {
  if (message.command() == SpawnRequest::kCommand) return Spawn(message);
  LastWords& last_words = ranks_[rank].last_words;
  if (last_words.Take(message)) {
    // A script around the rank may go on, and hide its end.
    const Verdict verdict = last_words.stated().value_or(Verdict{1, "failed"});
    shows_last_fragments_ = shows_last_fragments_ || !status_;
    collector_.AddVerdict(rank, verdict);
    OnVerdict(rank, verdict);
    if (pmi_.stage(rank) != PmiServer::Stage::kFinalized) EndJob(kGraceAfterFailure);
    return "";
  }
  if (collector_.Take(rank, {pmi_.FirstOfJob(rank), cluster_.ClockOf(ranks_[rank].agent)}, message))
    return "";
  return collector_.Answer(rank, message);
}

void Supervisor::OnExit(int number, int wait_status) {
  Rank& rank = ranks_[number];
  rank.is_running = false;
  --running_;
  pmi_.NoteExit(number);
  const PmiServer::Stage stage = pmi_.stage(number);
  const std::optional<Verdict> verdict = rank.last_words.Judge(wait_status, stage);
  if (!verdict) {
    rank.errors.Add(rank.last_words.loader_error());
    if (stage == PmiServer::Stage::kStarted) left_before_init_.push_back(number);
    return;
  }
  if (!status_ && WIFSIGNALED(wait_status)) shows_last_fragments_ = true;
  // Once the job fails, its ranks are killed or give up; but all may forget MPI_Finalize at once.
  const bool is_exit = verdict->kind == Kind::kMissingFinalize;
  if (!status_) failed_by_exit_ = is_exit;
  if (!status_ || (is_exit && failed_by_exit_) || (!is_ending_ && !interrupted_))
    collector_.AddVerdict(number, *verdict);
  OnVerdict(number, *verdict);
  // After MPI_Finalize nobody waits for it, and the others may still have reports to print.
  if (stage != PmiServer::Stage::kFinalized) EndJob(kGraceAfterFailure);
}

void Supervisor::OnLoss(int agent, const std::string& message) {
  std::set<int> stranded;
  for (int number = 0; number < std::ssize(ranks_); ++number) {
    if (ranks_[number].agent == agent && ranks_[number].is_running) stranded.insert(number);
  }
  NoteFailure(1, stranded.empty() ? message : Cat(DescribeRanks(stranded), ": ", message));
  EndJob(0);
}

void Supervisor::OnVerdict(int rank, const Verdict& verdict) {
  const bool is_first = !status_;
  const bool is_unknown_instruction = plan_.order.uses_valgrind && verdict.status == 128 + SIGILL;
  NoteFailure(verdict.status,
              Cat(Describe(rank), " ",
                  is_unknown_instruction ? Cat("was killed by SIGILL. ", kCureForUnknownInstruction)
                                         : verdict.text));
  if (is_first && !plan_.gathers)
    errors_.Write(
        this, DescribeStack(StackDepot::Get().FramesOf(verdict.stack), collector_.symbolizer()));
}

std::set<int> Supervisor::RunningRanks() const {
  std::set<int> running;
  for (int number = 0; number < std::ssize(ranks_); ++number) {
    if (ranks_[number].is_running) running.insert(number);
  }
  return running;
}

void Supervisor::BeginSurvey(bool ends_job) {
  ends_after_survey_ = ends_after_survey_ || ends_job;
  if (collector_.is_surveying()) return;
  collector_.BeginSurvey(RunningRanks());
  cluster_.SendToAll(Frame::Kind::kSurvey, 0);
}

void Supervisor::EndSurvey() {
  errors_.Write(this, collector_.EndSurvey(has_timed_out_ ? options_.timeout : 0));
  if (ends_after_survey_) EndJob(0);
}

void Supervisor::CheckHangs() {
  constexpr int64_t kLongPoll = 2 * kSecond;
  constexpr int64_t kHopelessPoll = 10 * kSecond;  // Nobody would end one run of many by hand.
  if (collector_.FindDeadlock()) {
    is_deadlocked_ = shows_last_fragments_ = true;
    NoteFailure(1, "");
    if (options_.stops_at_finding) {
      Say("the job is deadlocked, and is left running for a debugger");
      BeginSurvey(false);
    } else {
      EndJob(0);
    }
  } else if (status_) {
    return;
  } else if (plan_.steers && collector_.IsStuckBySteering(RunningRanks())) {
    is_order_impossible_ = true;
    NoteFailure(1, "");
    EndJob(0);
  } else if (options_.explored_orders == 0) {
    collector_.FindPollingHang(kLongPoll, false);
  } else if (collector_.FindPollingHang(kHopelessPoll, false)) {
    NoteFailure(1, "ending a run that polls in vain");
    EndJob(0);
  }
}

void Supervisor::CheckFindings() {
  if (!is_ending_ && !is_deadlocked_ && Now() - last_deadlock_search_ > kDeadlockSearchInterval) {
    last_deadlock_search_ = Now();
    CheckHangs();
  }
  errors_.Write(this, collector_.Update());
  if (options_.max_errors != 0 && !is_ending_ && running_ != 0 &&
      publisher()->errors() >= options_.max_errors) {
    NoteFailure(1, Cat("ending the job, which has the ", Plural(options_.max_errors, "error"),
                       " of --max-errors"));
    EndJob(0);
  }
}

void Supervisor::CheckProgress() {
  if (!cluster_.is_over()) CheckFindings();
  if (!is_ending_ && !ends_after_survey_ && options_.timeout != 0 &&
      Now() - started_ > options_.timeout * kSecond) {
    has_timed_out_ = true;
    NoteFailure(kTimedOut,
                Cat("ending the job, which has run for the ", options_.timeout, " s of --timeout"));
    BeginSurvey(true);
  }
  if (collector_.IsSurveyOver()) EndSurvey();
  for (const int rank : left_before_init_) {
    if (!pmi_.IsInMpiJob(rank)) continue;
    NoteFailure(1, Cat(Describe(rank),
                       " exited without calling MPI_Init, where the others wait for it; all ranks "
                       "must call it"));
    EndJob(0);
    break;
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

void Supervisor::Say(const std::string& message) {
  errors_.Write(this, Cat(ToolName(), ": ", Printable(message, true), "\n"));
}

void Supervisor::NoteFailure(int status, const std::string& message) {
  if (status_) return;
  status_ = status;
  failure_ = message;
  collector_.FindPollingHang(kSecond, true);
  if (!message.empty()) Say(message);
}

void Supervisor::EndJob(int64_t grace) {
  if (std::exchange(is_ending_, true)) return;
  const auto& abort = pmi_.first_abort();
  // On SIGTERM each Valgrind prints a stack and its leaks, which would bury the actual failure.
  cluster_.End({grace, interrupted_ || !plan_.order.uses_valgrind, abort ? abort->rank : -1});
}

}  // namespace limpid::tools
