#include "tools/agent/valgrind_setup.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/descriptor.h"
#include "base/text.h"
#include "job/launch_protocol.h"
#include "tools/common/installation.h"

namespace limpid::tools {
namespace {

constexpr std::string_view kPreloadName = "liblimpid_memcheck.so";

// Any other program that the command line names goes under Valgrind, as it might load MPI late.
bool OnlyStartsOthers(std::string_view executable) {
  constexpr std::array kNames{"sh",    "bash",    "dash",    "ksh",     "zsh",
                              "csh",   "tcsh",    "env",     "nice",    "ionice",
                              "nohup", "setsid",  "stdbuf",  "taskset", "numactl",
                              "time",  "timeout", "prlimit", "setarch"};
  return std::ranges::count(kNames, BaseName(executable)) != 0;
}

// Then those settings are that tool's, and Memcheck might refuse them.
bool SettingsNameAnotherTool(const Environment& environment) {
  std::string settings = environment.Get("VALGRIND_OPTS");
  for (const std::string& folder : {environment.Get("HOME"), std::string(".")})
    settings += " " + ReadFile(folder + "/.valgrindrc", 1 << 20).value_or("");
  std::ranges::replace_if(
      settings, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  return std::ranges::any_of(Split(settings, ' '), [](std::string_view word) {
    return word.starts_with("--tool=") && word != "--tool=memcheck";
  });
}

}  // namespace

void PutUnderValgrind(std::span<const std::string> options, Command& command) {
  Environment& environment = command.environment;
  const std::string valgrind = environment.FindProgram("valgrind");
  if (valgrind.empty()) {
    throw CannotRun{
        "--memcheck needs Valgrind, which is not on PATH; install it (apt install valgrind), or "
        "use --check",
        127};
  }
  // These also override what a .valgrindrc may say against a whole check.
  std::vector<std::string> words{std::filesystem::absolute(valgrind),
                                 "--tool=memcheck",
                                 "-q",
                                 "--xml=yes",
                                 "--trace-children=no",
                                 "--child-silent-after-fork=yes",
                                 "--undef-value-errors=yes",
                                 "--track-origins=yes",
                                 "--error-limit=no",
                                 "--num-callers=500",
                                 "--keep-debuginfo=yes",
                                 "--demangle=yes",
                                 "--leak-check=full",
                                 "--show-leak-kinds=definite"};
  if (SettingsNameAnotherTool(environment))
    words.insert(words.end(), {"--command-line-only=yes", "--fair-sched=try"});
  if (environment.Has(launch::kStopsAtFinding))
    words.insert(words.end(), {"--vgdb=yes", "--vgdb-error=1"});
  words.insert(words.end(), options.begin(), options.end());
  std::string line;
  for (const std::string& word : words) line += word + launch::kWordEnd;
  environment.Set(launch::kValgrindCommand, line);
  if (!OnlyStartsOthers(command.executable))
    environment.Set(launch::kNamedProgram, std::filesystem::absolute(command.executable).string());
  // The loader cannot preload a path with a space, but LD_LIBRARY_PATH has the folder.
  const std::string path = Cat(LibraryDirectory("debug"), "/", kPreloadName);
  environment.Append("LD_PRELOAD",
                     path.find(' ') == std::string::npos ? path : std::string(kPreloadName), ":");
  command.starts_valgrind = true;
}

}  // namespace limpid::tools
