#pragma once

#include <optional>
#include <string>

#include "check/vector_clock.h"
#include "diag/choices.h"

// With --explore or --order, a rank makes the choices that it is given, and tells the launcher
// which it has made and which others the clocks would have allowed.
namespace limpid::check::orders {

// The first is known when the library is loaded.
bool MaySteer();
bool IsSteering();

// A choice of this rank's, or at one of its windows.
struct Choice {
  // What the run is to choose, or Choices::kAny.
  int Wanted() const;
  // `moment` precedes all that depends on it, and `past` is what it depends on.
  void TellMade(int value, StackId stack, std::string outcome, Moment moment,
                const VectorClock& past) const;
  void TellPossible(int value) const;

  int window;
  int number;
};

// Nothing once the series has too many to follow. The others are for the rank's own calls, of which
// a poll that fails makes none: peek first, and take it when the call succeeds.
std::optional<Choice> ChoiceAt(int window, int number);
std::optional<Choice> PeekAtOwnChoice();
void TakeOwnChoice();

// For the list of what was not checked.
void NoteNotFollowed(const std::string& what);

}  // namespace limpid::check::orders
