#include "tools/agent/valgrind_setup.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "base/descriptor.h"
#include "base/text.h"
#include "job/launch_protocol.h"
#include "tools/common/installation.h"
#include "tools/common/words.h"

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

void AddMemcheck(const Environment& environment, std::vector<std::string>& words) {
  // These also override what a .valgrindrc may say against a whole check.
  words.insert(words.end(), {"--tool=memcheck", "--undef-value-errors=yes", "--track-origins=yes",
                             "--error-limit=no", "--keep-debuginfo=yes", "--leak-check=full",
                             "--show-leak-kinds=definite"});
  if (SettingsNameAnotherTool(environment))
    words.insert(words.end(), {"--command-line-only=yes", "--fair-sched=try"});
  if (environment.Has(launch::kStopsAtFinding))
    words.insert(words.end(), {"--vgdb=yes", "--vgdb-error=1"});
}

// As "3.19.0".
std::string VersionOf(const std::string& valgrind) {
  const std::string line = ShellLine({{valgrind, "--command-line-only=yes", "--version"}});
  const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(line.c_str(), "re"), pclose);  // NOLINT
  std::array<char, 64> version{};
  return output && fscanf(output.get(), "valgrind-%63s", version.data()) == 1  // NOLINT
             ? version.data()
             : "of an unknown version";
}

void AddOwnTool(Environment& environment, std::vector<std::string>& words) {
  const std::string folder = LibraryDirectory("valgrind");
  const std::string built_for(Trim(ReadFile(folder + "/version", 64).value_or("")));
  if (built_for.empty()) {
    throw CannotRun{
        "--races is missing, as Valgrind's tool libraries were when this Limpid was built; install "
        "them (apt install valgrind pkg-config), and build Limpid again after bazel clean",
        127};
  }
  if (const std::string found = VersionOf(words[0]); found != built_for) {
    throw CannotRun{
        Cat("--races was built for Valgrind ", built_for, ", but ", words[0], " is ", found,
            "; put that version first on PATH, or build Limpid again for this one"),
        127};
  }
  if (folder.find_first_of(" :") != std::string::npos)
    throw CannotRun{"--races needs Limpid at a path without spaces or colons", 126};
  environment.Set("VALGRIND_LIB", folder);
  // One thread runs at a time, so spinning only keeps the awaited one back.
  if (!environment.Has("OMP_WAIT_POLICY")) environment.Set("OMP_WAIT_POLICY", "passive");
  // A .valgrindrc is for other tools.
  words.insert(words.end(), {"--tool=limpid", "--command-line-only=yes", "--fair-sched=try"});
}

}  // namespace

void PutUnderValgrind(const Order& order, Command& command) {
  Environment& environment = command.environment;
  const std::string valgrind = environment.FindProgram("valgrind");
  if (valgrind.empty()) {
    throw CannotRun{Cat(order.seeks_races ? "--races" : "--memcheck",
                        " needs Valgrind, which is not on PATH; install it (apt install valgrind), "
                        "or use --check"),
                    127};
  }
  std::vector<std::string> words{std::filesystem::absolute(valgrind),
                                 "-q",
                                 "--xml=yes",
                                 "--trace-children=no",
                                 "--child-silent-after-fork=yes",
                                 "--num-callers=500",
                                 "--demangle=yes"};
  if (order.seeks_races) {
    AddOwnTool(environment, words);
  } else {
    AddMemcheck(environment, words);
  }
  words.insert(words.end(), order.valgrind_options.begin(), order.valgrind_options.end());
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
