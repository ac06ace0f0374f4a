#pragma once

#include <memory>
#include <vector>

#include "base/bytes.h"
#include "mpi/datatype/layout.h"

namespace limpid::mpi {

// A layout as bytes, for the target of an RMA operation. Shared children appear once.
std::vector<std::byte> Describe(const Layout& layout);

// Throws a Failure if the description is malformed. It trusts no size and no bound in it.
std::shared_ptr<const Layout> ReadLayout(ConstBytes description);

}  // namespace limpid::mpi
