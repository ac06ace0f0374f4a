#pragma once

#include <mpi.h>

#include <span>

namespace limpid::api {

// MPI_Waitall, of which the first few requests have been completed without an error.
void WaitForRest(std::span<MPI_Request> requests, MPI_Status* statuses, size_t completed);

}  // namespace limpid::api
