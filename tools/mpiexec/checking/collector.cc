#include "tools/mpiexec/checking/collector.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "diag/crash.h"
#include "diag/stack_depot.h"
#include "tools/mpiexec/checking/hangs.h"
#include "tools/report/forms.h"

namespace limpid::tools {
namespace {

// A rank that waits or polls says so several times in this time.
constexpr int64_t kFreshWait = kSecond;

// A wait is taken to be as short as the doubt about its clock allows, so no overlap is made up.
WaitState Translated(WaitState state, int first, const Cluster::ClockOffset& clock) {
  state.began += clock.most;
  state.observed += clock.least;
  for (std::vector<int>& need : state.needs) {
    for (int& rank : need) rank += first;
  }
  for (WaitState::Traffic& traffic : state.traffic) traffic.peer += first;
  return state;
}

}  // namespace

void Collector::AddRanks(int count) {
  ranks_.resize(ranks_.size() + count);
  publisher_->CountRanks(static_cast<int>(ranks_.size()));
}

bool Collector::Take(int rank, const Origin& origin, const PmiMessage& message) {
  const std::string_view command = message.command();
  if (command == WaitState::kCommand) {
    if (origin.clock)
      waits_.Update(rank, Translated(WaitState::Decode(message), origin.first_rank, *origin.clock));
    waits_changed_ = true;
    return true;
  }
  if (command == Dependence::kCommand) {
    AddDependences(rank, origin.first_rank, message);
    return true;
  }
  if (command == ChoiceNote::kCommand) {
    summary_.choices.push_back(ChoiceNote::Decode(message));
    return true;
  }
  if (command == Finding::kExcuseCommand) {
    publisher_->Excuse(std::string(message.Field("kind")));
    return true;
  }
  if (command == kStackCommand) {
    if (survey_) survey_->Add(rank, StackDepot::Get().Decode(fields::One(message, "stack", 1)));
    return true;
  }
  if (command != Finding::kCommand && command != Finding::kUncheckedCommand &&
      command != Finding::kStartedCommand && command != Finding::kExitingCommand)
    return false;
  Finding finding = Finding::Decode(message);
  for (Finding::Step& step : finding.steps) step.site.rank += origin.first_rank;
  if (finding.steps.empty()) Fail("it sent a finding without a place");
  if (command == Finding::kStartedCommand) {
    ranks_[rank].started = finding.steps[0].site.stack;
  } else if (command == Finding::kExitingCommand) {
    ranks_[rank].exiting = finding.steps[0].site.stack;
  } else if (command == Finding::kUncheckedCommand) {
    const Entry::Step cause = resolver_.Resolve(finding.steps[0]);
    publisher_->NoteUnchecked(
        cause.frames.empty() ? finding.summary
                             : Cat(finding.summary, " (", cause.call, " at ", cause.Place(), ")"),
        rank);
  } else {
    Entry entry = resolver_.Resolve(finding);
    entry.count = message.Number("repeats").value_or(1);
    Add(std::move(entry));
  }
  return true;
}

std::optional<std::string> Collector::Answer(int rank, const PmiMessage& question) {
  return variables_.Answer(question,
                           [&](const std::string& what) { publisher_->NoteUnchecked(what, rank); });
}

void Collector::AddDependences(int rank, int first_rank, const PmiMessage& message) {
  for (Dependence dependence : Dependence::Decode(message)) {
    for (Dependence::Point* point : {&dependence.before, &dependence.after}) {
      if (point->rank != INT32_MIN)
        point->rank += point->is_in_program() ? first_rank : -first_rank;
    }
    if (!dependences_.Add({dependence, rank})) {
      publisher_->NoteUnchecked(Cat("whether sends need buffering, after ",
                                    DependenceGraph::kMostEdges, " of their steps"),
                                rank);
      return;
    }
  }
}

void Collector::Add(Entry entry) {
  if (plan_.steers && !publisher_->Ignores(entry)) {
    summary_.findings.try_emplace(entry.Identity(), entry.summary);
    summary_.has_error = summary_.has_error || entry.is_error;
  }
  if (plan_.gathers) {
    publisher_->Add(std::move(entry));
  } else if (publisher_->Add(entry)) {
    urgent_text_ += "limpid: " + AsParagraphs({&entry, 1})[0];
  }
}

void Collector::AddValgrindOutput(int rank, int first_rank, std::string_view text,
                                  bool reached_finalize) {
  if (!text.empty()) {
    const std::string process(text.substr(0, text.find(' ')));
    ranks_[rank]
        .processes.try_emplace(process, rank, first_rank, resolver_)
        .first->second.Add(text.substr(std::min(process.size() + 1, text.size())));
  }
  TakeErrors(rank, text.empty(), reached_finalize);
}

void Collector::TakeErrors(int rank, bool is_at_end, bool reached_finalize) {
  for (auto& [name, reader] : ranks_[rank].processes) {
    // What a script's helpers do is no finding. A named program may be one's own launcher.
    const bool is_all_there_is =
        is_at_end && !ranks_[rank].started && name.starts_with(kNamedProcess);
    if (!reader.has_loaded_limpid() && !is_all_there_is) continue;
    for (Entry& entry : reader.Take(is_at_end)) {
      ranks_[rank].has_crashed = ranks_[rank].has_crashed || entry.Is(Kind::kCrash);
      // A rank that was cut short could not free.
      if (!entry.Is(Kind::kLeak) || reached_finalize) Add(std::move(entry));
    }
  }
}

void Collector::AddVerdict(int rank, const Verdict& verdict) {
  Rank& state = ranks_[rank];
  if (!plan_.gathers || !verdict.kind || state.has_crashed) return;
  Entry entry(*verdict.kind, "the program " + verdict.text.substr(0, verdict.text.find(';')));
  if (verdict.kind == Kind::kCrash) {
    state.has_crashed = true;
    entry.steps.push_back(resolver_.Resolve(Finding::Step{"crashed", {rank, verdict.stack}}));
  } else {
    entry.steps.push_back(resolver_.Resolve(Finding::Step{"exited", {rank, state.exiting}}));
    entry.steps.push_back(
        resolver_.Resolve(Finding::Step{"started", {rank, state.started.value_or(0)}}));
    if (entry.steps[0].frames.empty()) entry.steps.erase(entry.steps.begin());
  }
  Add(std::move(entry));
}

std::string Collector::Update() {
  return plan_.gathers ? publisher_->Update() : std::exchange(urgent_text_, {});
}

bool Collector::FindDeadlock() {
  if (!std::exchange(waits_changed_, false)) return false;
  const std::optional<WaitGraph::Deadlock> deadlock = waits_.FindDeadlock();
  if (!deadlock) return false;
  // Who is named must not depend on whose word came first.
  deadlock_proved_ = deadlock_proved_.value_or(Now());
  if (deadlock->may_grow && Now() - *deadlock_proved_ < kFreshWait) return false;
  deadlock_proved_.reset();
  Add(DescribeHang(waits_, *deadlock, resolver_));
  return true;
}

bool Collector::FindPollingHang(int64_t duration, bool is_ending) {
  const int64_t now = Now();
  has_long_polls_ = !is_ending && std::ranges::any_of(waits_.states(), [&](const auto& entry) {
    return entry.second.is_polling && entry.second.observed > now - 2 * kFreshWait;
  });
  const std::optional<WaitGraph::Deadlock> hang =
      waits_.FindPollingHang(now - duration, now - kFreshWait);
  std::optional<Entry> entry;
  if (hang && plan_.gathers) entry = DescribeHang(waits_, *hang, resolver_);
  if (entry && is_ending) {
    Add(*entry);
    entry.reset();
  }
  publisher_->SetPassing(std::move(entry));
  return hang.has_value();
}

bool Collector::IsStuckBySteering(const std::set<int>& running) const {
  const int64_t now = Now();
  return waits_.IsStuckBySteering(running, now - kFreshWait, now - kFreshWait / 2);
}

std::string Collector::EndSurvey(int64_t timeout) {
  const std::optional<StackSurvey> survey = std::exchange(survey_, std::nullopt);
  if (!survey) return "";
  std::string text = plan_.order.is_debug ? survey->DescribeWaits(waits_.states(), resolver_) : "";
  Entry entry(Kind::kTimeout, Cat("the job did not end within ", timeout, " s"));
  entry.steps = survey->Steps(waits_.states(), resolver_);
  if (timeout != 0 && plan_.gathers) {
    Add(std::move(entry));
    return text;
  }
  text += "limpid: the ranks' stacks:\n";
  for (const Entry::Step& step : entry.steps) text += AsText(step);
  return text;
}

// A job that has failed does not pass as clean anyway, and may have cut its ranks short.
void Collector::RequireProofs(bool has_failed) {
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
    const Rank& state = ranks_[rank];
    const bool needs_memcheck = plan_.order.PutsUnderValgrind(rank);
    const bool has_memcheck = std::ranges::any_of(
        state.processes, [](const auto& process) { return process.second.has_joined(); });
    if (plan_.order.adds_valgrind && !needs_memcheck)
      publisher_->NoteUnchecked(
          "what needs Valgrind, also for values that are sent there, since --memcheck-ranks leaves "
          "it out",
          rank);
    if (state.started && (has_memcheck || !needs_memcheck)) continue;
    if (has_failed) {
      publisher_->NoteUnchecked(state.started
                                    ? "what needs Valgrind, which did not run there"
                                    : "anything from MPI_Init on, which was not reached on Limpid",
                                rank);
      continue;
    }
    Entry entry(Kind::kUncheckedRank,
                state.started
                    ? "the program did not run under Valgrind: LD_PRELOAD was replaced, or a "
                      "program of the system's loaded MPI late"
                    : "the program never joined the job on Limpid's debug library: it ran alone or "
                      "on another MPI (see --abi), or never called MPI_Init");
    entry.steps.push_back({"ran", {rank}, "", "", {}});
    Add(std::move(entry));
  }
}

Collector::Summary Collector::EndRun(bool has_failed) {
  publisher_->SetPassing(std::nullopt);
  if (plan_.gathers) RequireProofs(has_failed);
  for (Entry& entry : DescribeSparedDeadlocks(dependences_, resolver_)) Add(std::move(entry));
  return std::move(summary_);
}

}  // namespace limpid::tools
