#pragma once

#include "job/spawn_request.h"
#include "mpi/coll/new_communicators.h"

namespace limpid::mpi::dynamic {

// One program of a spawn, with the info keys wdir, path, host and env applied. `arguments` is as
// for MPI_Comm_spawn. Raises MPI_ERR_SPAWN if there is no such program.
SpawnRequest::Program DescribeProgram(std::string_view command, char** arguments, int ranks,
                                      const KeyValues& info);

// For the root. Starts a job, and waits for its first rank to call. Limpid's launcher starts it if
// it started this one; otherwise this process runs an mpiexec of its own.
coll::LeaderLine Spawn(SpawnRequest request);

// Collective. Does nothing unless the job was spawned.
void ConnectToParent(Communicator& world);

// Null if there is none, or once it is freed.
Communicator* Parent();

}  // namespace limpid::mpi::dynamic
