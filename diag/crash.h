#pragma once

#include <csignal>
#include <string>
#include <string_view>

namespace limpid {

// From now on a fatal signal that the program does not handle tells where it struck, to Limpid's
// launcher or else on standard error. The process then dies of it as it would have.
void ReportCrashes();

// Also in place of a handler of gfortran's, which would only print a stack where no report has it.
void ReportCrashesOfFortran();

// From now on this signal, which processes ignore by default, tells the launcher where it struck.
inline constexpr int kStackSignal = SIGURG;
void ReportStackOnSignal();

// Both messages to the launcher have the fields `signal` and `stack`, as the StackDepot encodes it.
inline constexpr std::string_view kCrashCommand = "crash";
inline constexpr std::string_view kStackCommand = "stack";

// "SIGSEGV (Segmentation fault)".
std::string SignalName(int signal);
// What the user can do about it.
std::string_view CureForSignal(int signal);

}  // namespace limpid
