// mpicc and mpicxx: run the compiler with the flags for Limpid.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "base/build.h"
#include "base/error.h"
#include "tools/common/installation.h"
#include "tools/common/words.h"

namespace limpid::tools {
namespace {

using Words = std::vector<std::string>;

void Extend(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Words Compiler() {
  const bool is_cxx = ToolName().ends_with("xx") || ToolName().ends_with("++");
  const char* chosen = std::getenv(is_cxx ? "LIMPID_CXX" : "LIMPID_CC");
  const std::vector<std::string_view> words = Split(chosen == nullptr ? "" : chosen, ' ');
  if (words.empty()) return {is_cxx ? "g++" : "gcc"};
  return {words.begin(), words.end()};
}

Words CompileFlags() { return {"-I" + InstallPrefix() + "/include"}; }

// RUNPATH, unlike RPATH, lets mpiexec choose the other build through LD_LIBRARY_PATH.
Words LinkFlags() {
  const std::string lib = InstallPrefix() + "/lib";
  Words flags{"-L" + lib};
  if (lib.find(',') == std::string::npos) {
    flags.push_back("-Wl,-rpath," + lib);
  } else {
    Extend(flags, {"-Xlinker", "-rpath", "-Xlinker", lib});
  }
  Extend(flags, {"-Wl,--enable-new-dtags", "-lmpi_abi"});
  return flags;
}

bool StopsBeforeLinking(const std::string& argument) {
  return argument == "-c" || argument == "-S" || argument == "-E" || argument == "-M" ||
         argument == "-MM" || argument == "-fsyntax-only";
}

Words Command(const Words& arguments, bool only_shown) {
  const bool has_input = std::ranges::any_of(
      arguments, [](const std::string& word) { return word == "-" || !word.starts_with('-'); });
  Words command = Compiler();
  Extend(command, CompileFlags());
  Extend(command, arguments);
  if ((has_input || only_shown) && std::ranges::none_of(arguments, StopsBeforeLinking)) {
    Extend(command, LinkFlags());
  }
  return command;
}

// What follows -showme or --showme, if `argument` is such an option. -show is MPICH's spelling.
std::optional<std::string_view> Question(std::string_view argument) {
  if (argument.starts_with("--")) argument.remove_prefix(1);
  if (argument == "-show" || argument == "-showme") return "";
  constexpr std::string_view kPrefix = "-showme:";
  if (argument.starts_with(kPrefix)) return argument.substr(kPrefix.size());
  return std::nullopt;
}

Words Answer(std::string_view question, const Words& arguments) {
  if (question.empty()) return Command(arguments, true);
  if (question == "command") return Compiler();
  if (question == "compile") return CompileFlags();
  if (question == "link") return LinkFlags();
  if (question == "incdirs") return {InstallPrefix() + "/include"};
  if (question == "libdirs") return {InstallPrefix() + "/lib"};
  if (question == "libs") return {"mpi_abi"};
  if (question == "version") return {"Limpid", std::string(kVersion)};
  Fail("--showme takes command, compile, link, incdirs, libdirs, libs or version, not '", question,
       "'");
}

int Main(int argc, char** argv) {
  Words arguments;
  std::optional<std::string_view> question;
  for (const char* argument : std::span(argv + 1, argc - 1)) {
    if (const auto asked = Question(argument)) {
      question = asked;
    } else {
      arguments.emplace_back(argument);
    }
  }
  if (question) return std::puts(ShellLine(Answer(*question, arguments)).c_str()) < 0 ? 1 : 0;
  const Words command = Command(arguments, false);
  execvp(command[0].c_str(), ExecArray(command).data());
  FailWithErrno(Cat("run the compiler ", command[0], " (LIMPID_CC and LIMPID_CXX name another)"));
}

}  // namespace
}  // namespace limpid::tools

int main(int argc, char** argv) { return limpid::tools::RunTool(limpid::tools::Main, argc, argv); }
