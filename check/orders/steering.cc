#include "check/orders/steering.h"

#include <cstdlib>

#include "check/per_runtime.h"
#include "diag/debug/reporter.h"
#include "job/launch_protocol.h"

namespace limpid::check::orders {
namespace {

struct Steering {
  explicit Steering(const mpi::Runtime& runtime) {
    const char* text = std::getenv(launch::kOrder);
    if (text != nullptr && IsGathered() && runtime.job.first_number() == 0)
      wanted = Choices::Parse(text);
  }

  std::optional<Choices> wanted;
  int own_choices = 0;
  bool has_lost_track = false;
};

Steering& State() { return PerRuntime<Steering>::Get(); }

ChoiceSeries SeriesOf(const Choice& choice) { return {mpi::runtime().job.rank(), choice.window}; }

void Tell(const ChoiceNote& note) { mpi::runtime().job.Tell(note.Encode()); }

[[gnu::constructor]] void Subscribe() {
  mpi::events::library_started.Subscribe([] {
    if (MaySteer() && IsGathered() && !IsSteering()) NoteNotFollowed("in a spawned job");
  });
}

}  // namespace

bool MaySteer() { return std::getenv(launch::kOrder) != nullptr; }

bool IsSteering() { return State().wanted.has_value(); }

int Choice::Wanted() const {
  const std::optional<Choices>& wanted = State().wanted;
  return wanted ? wanted->At(SeriesOf(*this), number) : Choices::kAny;
}

void Choice::TellMade(int value, StackId stack, std::string outcome, Moment moment,
                      const VectorClock& past) const {
  Tell({ChoiceNote::Type::kMade, SeriesOf(*this), number, value, stack, std::move(outcome),
        moment.index, moment.time, past.times()});
}

void Choice::TellPossible(int value) const {
  Tell({ChoiceNote::Type::kPossible, SeriesOf(*this), number, value});
}

std::optional<Choice> ChoiceAt(int window, int number) {
  if (number < Choices::kMostInSeries) return Choice{window, number};
  NoteNotFollowed(Cat("after the first ", Choices::kMostInSeries, " choices of a rank or window"));
  return std::nullopt;
}

std::optional<Choice> PeekAtOwnChoice() { return ChoiceAt(0, State().own_choices); }

void TakeOwnChoice() { ++State().own_choices; }

void NoteNotFollowed(const std::string& what) {
  NoteUnchecked("other orders " + what);
  if (!std::exchange(State().has_lost_track, true)) Tell({ChoiceNote::Type::kNotFollowed});
}

}  // namespace limpid::check::orders
