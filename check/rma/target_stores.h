#pragma once

#include <optional>

#include "osc/exposure.h"

// The target's own stores are found by comparing a window with a copy: at its synchronizing calls,
// where an access arrives, and whenever the target lets others learn what it has done.
namespace limpid::check::rma {

// Compares now. Returns the first byte that was stored to since the last fence, unless a post has
// come since.
std::optional<Address> StoreSinceFence(osc::Exposure& exposure);

// Where other processes may write, a change need not be this rank's store. That is then noted as
// not checked.
bool IsSurelyOwnStore(osc::Exposure& exposure, Address byte);

}  // namespace limpid::check::rma
