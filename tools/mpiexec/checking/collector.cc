#include "tools/mpiexec/checking/collector.h"

#include <algorithm>

#include "base/error.h"
#include "diag/crash.h"
#include "diag/stack_depot.h"
#include "tools/report/forms.h"

namespace limpid::tools {
namespace {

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
  publisher_.AddRanks(count);
  ranks_.resize(ranks_.size() + count);
}

bool Collector::Take(int rank, const Origin& origin, const PmiMessage& message) {
  const std::string_view command = message.command();
  if (command == WaitState::kCommand) {
    if (origin.clock)
      waits_.Update(rank, Translated(WaitState::Decode(message), origin.first_rank, *origin.clock));
    waits_changed_ = true;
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
    publisher_.NoteUnchecked(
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

void Collector::Add(Entry entry) {
  if (plan_.gathers) {
    publisher_.Add(std::move(entry));
  } else if (publisher_.Add(entry)) {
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
  return plan_.gathers ? publisher_.Update() : std::exchange(urgent_text_, {});
}

bool Collector::FindDeadlock() {
  if (!std::exchange(waits_changed_, false)) return false;
  const std::optional<WaitGraph::Deadlock> deadlock = waits_.FindDeadlock();
  if (!deadlock) return false;
  Entry entry(Kind::kDeadlock, Cat(DescribeRanks(deadlock->ranks),
                                   deadlock->ranks.size() == 1 ? " is" : " are", " deadlocked"));
  // Those that only wait for the cycle are innocent, and come last.
  for (const bool is_cause : {true, false}) {
    for (const int rank : deadlock->ranks) {
      if (deadlock->causes.contains(rank) != is_cause) continue;
      const WaitState& state = waits_.states().at(rank);
      Entry::Step step = resolver_.Resolve(
          Finding::Step{is_cause ? "waits" : "held up", {rank, state.stack}, state.purpose});
      for (const std::string& line : state.unreceived_messages) step.detail += "; has an " + line;
      step.is_aside = !is_cause;
      entry.AddOrJoin(std::move(step));
    }
  }
  entry.waits_for = deadlock->edges;
  Add(std::move(entry));
  return true;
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
      publisher_.NoteUnchecked(
          "what needs Valgrind, also for values that are sent there, since --memcheck-ranks leaves "
          "it out",
          rank);
    if (state.started && (has_memcheck || !needs_memcheck)) continue;
    if (has_failed) {
      publisher_.NoteUnchecked(state.started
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

std::string Collector::Finish(int& status, std::string failure) {
  if (!plan_.gathers) return Update();
  RequireProofs(status != 0);
  return publisher_.Finish(status, std::move(failure));
}

}  // namespace limpid::tools
