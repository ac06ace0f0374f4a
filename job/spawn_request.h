#pragma once

#include <string>
#include <vector>

#include "job/pmi_message.h"

namespace limpid {

// What MPI_Comm_spawn asks of Limpid's launcher.
struct SpawnRequest {
  struct Program {
    int ranks;
    std::string directory;
    std::string hosts;                 // As for --host; may be empty.
    std::vector<std::string> command;  // Starts with an absolute path.
    std::vector<std::string> exports;  // NAME=VALUE.
  };

  static constexpr std::string_view kCommand = "spawn_job";
  static constexpr std::string_view kAnswer = "spawn_job_result";
  static SpawnRequest Decode(const PmiMessage& message);
  std::string Encode() const;

  std::vector<Program> programs;
};

}  // namespace limpid
