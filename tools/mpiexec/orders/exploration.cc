#include "tools/mpiexec/orders/exploration.h"

#include <unistd.h>

#include <algorithm>

#include "base/descriptor.h"
#include "tools/common/installation.h"
#include "tools/common/words.h"
#include "tools/mpiexec/orders/order_search.h"
#include "tools/mpiexec/supervisor.h"

namespace limpid::tools {
namespace {

struct Trial {
  Choices chosen;
  Supervisor::Outcome outcome;
};

// What came of a run, by identity, in words.
std::map<std::string, std::string> ResultsOf(const Supervisor::Outcome& outcome) {
  std::map<std::string, std::string> results = outcome.findings;
  if (outcome.status != 0 && !outcome.has_error)
    results[Cat(outcome.status)] = Cat("the job ends with the status ", outcome.status);
  return results;
}

std::string ReplayCommand(const Options& options, const Choices& choices) {
  std::vector<std::string> words{std::string(ToolName()), "--order", choices.Text()};
  words.insert(words.end(), options.words_to_replay.begin(), options.words_to_replay.end());
  return ShellLine(words);
}

// The choices in which a run differs from one that lacks its result.
std::vector<Entry::Step> DecisiveSteps(const Trial& trial, const Trial& other, Resolver& resolver) {
  constexpr size_t kMost = 3;
  std::vector<Entry::Step> steps;
  for (const ChoiceNote& note : trial.outcome.choices) {
    if (note.type != ChoiceNote::Type::kMade || steps.size() == kMost ||
        other.chosen.At(note.series, note.number) == note.value)
      continue;
    steps.push_back(
        resolver.Resolve(Finding::Step{"chose", {note.series.rank, note.stack}, note.outcome}));
  }
  return steps;
}

// One finding for each run that is the first with a result that some other run lacks.
void ReportDifferences(const Options& options, const std::vector<Trial>& trials,
                       Publisher& publisher) {
  std::vector<std::map<std::string, std::string>> results;
  results.reserve(trials.size());
  for (const Trial& trial : trials) results.push_back(ResultsOf(trial.outcome));
  Resolver resolver;
  std::set<std::string> reported;
  for (size_t i = 0; i < trials.size(); ++i) {
    std::string what;
    const Trial* other = nullptr;
    for (const auto& [identity, text] : results[i]) {
      for (size_t j = 0; j < trials.size(); ++j) {
        // A run that failed may have ended before it.
        const bool is_first_without =
            !results[j].contains(identity) &&
            (trials[j].outcome.status == 0 || trials[i].outcome.status != 0);
        if (!is_first_without || !reported.insert(identity).second) continue;
        what += Cat(what.empty() ? "" : "; ", text);
        other = &trials[j];
      }
    }
    if (other == nullptr) continue;
    Entry entry(Kind::kOrderDependent, "in some orders only, " + what);
    entry.advice =
        Cat(entry.advice, " To see it again: ", ReplayCommand(options, trials[i].chosen));
    entry.steps = DecisiveSteps(trials[i], *other, resolver);
    if (entry.steps.empty()) continue;  // Something else than the order differs.

    publisher.Add(std::move(entry));
  }
}

}  // namespace

int Explore(const Options& options) {
  const off_t input = lseek(STDIN_FILENO, 0, SEEK_CUR);
  std::shared_ptr<Publisher> publisher;
  OrderSearch search;
  std::vector<Trial> trials;
  int runs = 0;
  int status = 0;
  std::string failure;
  std::optional<Choices> next = Choices();
  for (; next && runs < options.explored_orders; next = search.Next()) {
    Options one = options;
    one.order = next->Text();
    one.hides_output = runs++ != 0;
    if (input >= 0) lseek(STDIN_FILENO, input, SEEK_SET);
    Supervisor supervisor(one, publisher);
    Supervisor::Outcome outcome = supervisor.Run();
    publisher = supervisor.publisher();
    search.Add(outcome.choices);
    if (outcome.is_order_impossible) continue;
    if (status == 0 || outcome.was_interrupted) {
      status = outcome.status;
      failure = outcome.failure;
    }
    if (outcome.was_interrupted) break;
    trials.push_back({search.latest(), std::move(outcome)});
  }
  ReportDifferences(options, trials, *publisher);
  const std::string count = Plural(std::ssize(trials), "order");
  if (next) publisher->NoteUnchecked(Cat("the orders after the first ", runs, " of --explore"), 0);
  const char* coverage = next || search.has_gaps() ? "there are more"
                         : status != 0 ? "no other is known, but a run that fails may hide some"
                                       : "those are all";
  WriteAll(STDERR_FILENO, publisher->Finish(status, std::move(failure)) +
                              Cat("limpid: explored ", count, "; ", coverage, "\n"));
  return status;
}

}  // namespace limpid::tools
