#include "tools/mpiexec/orders/order_search.h"

#include <algorithm>
#include <utility>

namespace limpid::tools {
namespace {

std::pair<ChoiceSeries, int> PlaceOf(const ChoiceNote& note) { return {note.series, note.number}; }

}  // namespace

void OrderSearch::Add(const std::vector<ChoiceNote>& notes) {
  Run& run = runs_.emplace_back();
  for (const ChoiceNote& note : notes) {
    has_gaps_ = has_gaps_ || note.type == ChoiceNote::Type::kNotFollowed;
    if (note.type != ChoiceNote::Type::kMade) continue;
    run.made.push_back(note);
    run.all.Set(note.series, note.number, note.value);
  }
  std::ranges::sort(run.made, {}, PlaceOf);
  for (const ChoiceNote& note : notes) {
    if (note.type != ChoiceNote::Type::kPossible) continue;
    const auto made = std::ranges::lower_bound(run.made, PlaceOf(note), {}, PlaceOf);
    if (made == run.made.end() || PlaceOf(*made) != PlaceOf(note) || made->value == note.value)
      continue;
    changes_.emplace(queued_[made->stack]++,
                     Change{&run, static_cast<size_t>(made - run.made.begin()), note.value});
  }
}

Choices OrderSearch::Apply(const Change& change) {
  const std::vector<ChoiceNote>& made = change.run->made;
  std::vector<bool> depends(made.size());
  std::map<int, uint32_t> earliest;  // For each rank, of the moments of those that depend.
  const auto knows_one = [&](const ChoiceNote& note) {
    return std::ranges::any_of(earliest, [&](const auto& moment) {
      return moment.first < std::ssize(note.clock) && note.clock[moment.first] >= moment.second;
    });
  };
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (size_t i = 0; i < made.size(); ++i) {
      const bool follows_one = i > 0 && depends[i - 1] && made[i - 1].series == made[i].series;
      if (depends[i] || (i != change.choice && !follows_one && !knows_one(made[i]))) continue;
      has_grown = depends[i] = true;
      uint32_t& time = earliest.try_emplace(made[i].clock_rank, made[i].time).first->second;
      time = std::min(time, made[i].time);
    }
  }
  Choices choices;
  for (size_t i = 0; i < made.size(); ++i) {
    if (!depends[i] || i == change.choice)
      choices.Set(made[i].series, made[i].number, depends[i] ? change.value : made[i].value);
  }
  return choices;
}

std::optional<Choices> OrderSearch::Next() {
  while (!changes_.empty()) {
    Choices choices = Apply(changes_.extract(changes_.begin()).mapped());
    if (std::ranges::none_of(runs_, [&](const Run& run) { return run.all.Follows(choices); }) &&
        tried_.insert(choices.Text()).second)
      return choices;
  }
  return std::nullopt;
}

}  // namespace limpid::tools
