#pragma once

namespace limpid::mpi::pml {

// Teaches btl::Recorder the protocol's fragments. Debug build only.
void NameFragments();

}  // namespace limpid::mpi::pml
