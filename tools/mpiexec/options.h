#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/parameters.h"
#include "base/spawn_request.h"

namespace limpid::tools {

struct Program {
  int ranks = 1;
  std::vector<std::string> exports;  // NAME or NAME=VALUE.
  std::vector<std::string> command;
  std::string directory = {};  // Empty for the launcher's own.
};

struct Options {
  static constexpr int kMaxRanks = 4096;

  // Throws a Failure that names what is wrong.
  static Options Parse(std::span<const std::string_view> arguments);

  // These options, for the programs of a spawn.
  Options Spawning(const SpawnRequest& request) const;

  std::string text_to_print;  // For --help and --version; then nothing else is set.
  std::vector<Program> programs;
  std::vector<Parameters::Assignment> parameters;
  bool check = false;
  bool memcheck = false;
  bool warnings_fail = false;
  std::vector<std::string> valgrind_options;
  std::vector<std::string> report_files;
  std::vector<std::string> ignore_files;
};

}  // namespace limpid::tools
