#pragma once

#include <string_view>

namespace limpid {

// Limpid's launcher shows only the first of a job's failures, with its rank and host. `socket`
// leads to it, and stays open for ever.
void SetListenerForLastWords(int socket);
// The same before the job is joined, if that launcher has started this process.
void FindListenerForLastWords();
bool HasListenerForLastWords();
void TellLastWords(std::string_view line);
inline constexpr std::string_view kFatalCommand = "fatal";  // With `cause`, and perhaps `status`.

// Ends the process over a fault that no caller could handle. The launcher then ends the job.
[[noreturn]] void Die(std::string_view cause);

}  // namespace limpid
