#pragma once

// Environment variables from the launcher to its ranks.
namespace limpid::launch {

inline constexpr const char* kPmiDescriptor = "PMI_FD";
inline constexpr const char* kRank = "PMI_RANK";
inline constexpr const char* kSize = "PMI_SIZE";

// Only Limpid's own mpiexec sets these.
inline constexpr const char* kSharedMemoryDescriptor = "LIMPID_SHM_FD";
inline constexpr const char* kWantedBuild = "LIMPID_BUILD";
inline constexpr const char* kGathersFindings = "LIMPID_GATHER";

}  // namespace limpid::launch
