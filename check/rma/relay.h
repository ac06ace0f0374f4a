#pragma once

#include "base/bytes.h"

namespace limpid::osc {
class Window;
}

// Carries notes for the windows whose engine works without the target.
namespace limpid::check::rma {

// As Engine::SendNote, but it is AwaitRelay that waits for the confirmations.
void Relay(osc::Window& win, int target, ConstBytes note, bool confirms);
void AwaitRelay();

}  // namespace limpid::check::rma
