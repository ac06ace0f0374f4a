// mpicc, mpicxx and mpifort: run the compiler with the flags for Limpid.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "base/build.h"
#include "base/error.h"
#include "tools/common/child_processes.h"
#include "tools/common/environment.h"
#include "tools/common/installation.h"
#include "tools/common/words.h"

namespace limpid::tools {
namespace {

using Words = std::vector<std::string>;

void Extend(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

struct Language {
  const char* name;
  const char* variable;
  const char* compiler;
  bool is_fortran = false;
};

Language ThisLanguage() {
  const std::string_view tool = ToolName();
  if (tool.starts_with("mpif")) return {"Fortran", "LIMPID_FC", "gfortran", true};
  if (tool.ends_with("xx") || tool.ends_with("++")) return {"C++", "LIMPID_CXX", "g++"};
  return {"C", "LIMPID_CC", "gcc"};
}

std::string Usage() {
  const Language language = ThisLanguage();
  return Cat("usage: ", ToolName(), " [ARGUMENT]...\n\nCompiles and links ", language.name,
             " programs: runs ", language.compiler, ", or what ", language.variable, " names,\n",
             R"(with the arguments and with the flags for Limpid.

Options:
  -show, --showme        print the command instead
  --showme:WHAT          print the command, compile, link, incdirs, libdirs, libs or version
  --help, --version      alone: show this text, or the compiler's and Limpid's versions
)");
}

Words Compiler() {
  const char* chosen = std::getenv(ThisLanguage().variable);
  const std::vector<std::string_view> words = Split(chosen == nullptr ? "" : chosen, ' ');
  if (words.empty()) return {ThisLanguage().compiler};
  return {words.begin(), words.end()};
}

Words CompileFlags() {
  Words flags{"-I" + InstallPrefix() + "/include"};
  // With mpif.h, buffers of different types are mismatched arguments.
  if (ThisLanguage().is_fortran) flags.emplace_back("-fallow-argument-mismatch");
  return flags;
}

Words Libraries() {
  return ThisLanguage().is_fortran ? Words{"mpi_abi_fortran", "mpi_abi"} : Words{"mpi_abi"};
}

// RUNPATH, unlike RPATH, lets mpiexec choose the other build through LD_LIBRARY_PATH.
Words LinkFlags() {
  const std::string lib = InstallPrefix() + "/lib";
  Words flags{"-L" + lib};
  if (lib.find(',') == std::string::npos) {
    flags.push_back("-Wl,-rpath," + lib);
  } else {
    Extend(flags, {"-Xlinker", "-rpath", "-Xlinker", lib});
  }
  flags.emplace_back("-Wl,--enable-new-dtags");
  for (const std::string& library : Libraries()) flags.push_back("-l" + library);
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
  if (question == "libs") return Libraries();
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
  if (arguments == Words{"--help"} && !question) return WriteAll(STDOUT_FILENO, Usage()) ? 0 : 1;
  if (arguments == Words{"--version"} && !question) {
    // Build systems identify the compiler by the first line.
    const std::string theirs = OutputOf(Command(arguments, false), Environment().Entries());
    return WriteAll(STDOUT_FILENO, Cat(theirs, ToolName(), " (Limpid) ", kVersion, "\n")) ? 0 : 1;
  }
  if (question) return std::puts(ShellLine(Answer(*question, arguments)).c_str()) < 0 ? 1 : 0;
  const Words command = Command(arguments, false);
  execvp(command[0].c_str(), ExecArray(command).data());
  FailWithErrno(
      Cat("run the compiler ", command[0], " (", ThisLanguage().variable, " names another)"));
}

}  // namespace
}  // namespace limpid::tools

int main(int argc, char** argv) { return limpid::tools::RunTool(limpid::tools::Main, argc, argv); }
