#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diag/call_site.h"
#include "diag/symbolizer.h"

namespace limpid {

// From now on a fatal signal that the program does not handle tells where it struck, to Limpid's
// launcher or else on standard error. The process then dies of it as it would have.
void ReportCrashes();

// The message to the launcher has the field `signal`, and a `frame` for each: module, offset.
inline constexpr std::string_view kCrashCommand = "crash";

// "SIGSEGV (Segmentation fault)".
std::string SignalName(int signal);
// What the user can do about it.
std::string_view CureForSignal(int signal);
// A line for each frame, down to main.
std::string DescribeStack(const std::vector<CodeAddress>& stack, Symbolizer& symbolizer);

}  // namespace limpid
