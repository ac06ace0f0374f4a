#pragma once

// Environment variables from the launcher to its ranks.
namespace limpid::launch {

inline constexpr const char* kPmiDescriptor = "PMI_FD";
inline constexpr const char* kRank = "PMI_RANK";
inline constexpr const char* kSize = "PMI_SIZE";

// The user's, for mpiexec itself. Its ranks do not get it.
inline constexpr const char* kExtraFlags = "LIMPID_MPIEXEC_FLAGS";

// Only Limpid's own mpiexec sets these.
inline constexpr const char* kSharedMemoryDescriptor = "LIMPID_SHM_FD";
inline constexpr const char* kWantedBuild = "LIMPID_BUILD";
// The reading end of a pipe that closes when the launcher's agent ends.
inline constexpr const char* kLifelineDescriptor = "LIMPID_LIFELINE_FD";
inline constexpr const char* kHostName = "LIMPID_HOST";              // As the user calls it.
inline constexpr const char* kHasOtherHosts = "LIMPID_OTHER_HOSTS";  // Perhaps for later spawns.
inline constexpr const char* kFirstNumber = "LIMPID_FIRST_NUMBER";   // See Job::first_number.
inline constexpr const char* kGathersFindings = "LIMPID_GATHER";
inline constexpr const char* kOrder = "LIMPID_ORDER";  // See diag/choices.h.
inline constexpr const char* kStopsAtFinding = "LIMPID_STOP_AT_FINDING";
inline constexpr const char* kTraceDescriptor = "LIMPID_TRACE_FD";  // For a TraceRing.
inline constexpr const char* kTraces = "LIMPID_TRACE";

// For the library that --memcheck preloads; see memchecker/preload/start_valgrind.cc.
inline constexpr const char* kValgrindSocket = "LIMPID_VALGRIND_FD";  // Takes pipes of XML.
inline constexpr const char* kValgrindCommand = "LIMPID_VALGRIND_COMMAND";
inline constexpr char kWordEnd = '\x1F';  // In that command.
// A program that goes under Valgrind even if it looks like a script's helper.
inline constexpr const char* kNamedProgram = "LIMPID_PROGRAM";
// From that library: a letter for the stage, and the id of the process that it concerns.
inline constexpr const char* kValgrindStage = "LIMPID_VALGRIND_STAGE";
inline constexpr char kValgrindStarts = 's';
inline constexpr char kValgrindRuns = 'r';

// From MPI_Comm_spawn: to the new ranks, and to an mpiexec that it starts for them.
inline constexpr const char* kParentPort = "LIMPID_PARENT_PORT";
inline constexpr const char* kSpawnRequest = "LIMPID_SPAWN_REQUEST";

}  // namespace limpid::launch
