#pragma once

// Environment variables from the launcher to its ranks.
namespace limpid::launch {

inline constexpr const char* kPmiDescriptor = "PMI_FD";
inline constexpr const char* kRank = "PMI_RANK";
inline constexpr const char* kSize = "PMI_SIZE";

// Only Limpid's own mpiexec sets these.
inline constexpr const char* kSharedMemoryDescriptor = "LIMPID_SHM_FD";
inline constexpr const char* kWantedBuild = "LIMPID_BUILD";
// The reading end of a pipe that closes when the launcher's agent ends.
inline constexpr const char* kLifelineDescriptor = "LIMPID_LIFELINE_FD";
inline constexpr const char* kHostName = "LIMPID_HOST";              // As the user calls it.
inline constexpr const char* kHasOtherHosts = "LIMPID_OTHER_HOSTS";  // Perhaps for later spawns.
inline constexpr const char* kFirstNumber = "LIMPID_FIRST_NUMBER";   // See Job::first_number.
inline constexpr const char* kGathersFindings = "LIMPID_GATHER";
inline constexpr const char* kStopsAtFinding = "LIMPID_STOP_AT_FINDING";
inline constexpr const char* kTraceDescriptor = "LIMPID_TRACE_FD";  // For a TraceRing.
inline constexpr const char* kTraces = "LIMPID_TRACE";

// From MPI_Comm_spawn: to the new ranks, and to an mpiexec that it starts for them.
inline constexpr const char* kParentPort = "LIMPID_PARENT_PORT";
inline constexpr const char* kSpawnRequest = "LIMPID_SPAWN_REQUEST";

}  // namespace limpid::launch
