#pragma once

#include <string_view>

namespace limpid {

// Limpid's launcher shows only the first of a job's failures, with its rank and host. `socket`
// leads to it, and stays open for ever.
void SetListenerForLastWords(int socket);
bool HasListenerForLastWords();
void TellLastWords(std::string_view line);
inline constexpr std::string_view kFatalCommand = "fatal";  // With the field `cause`.

// Ends the process over a fault that no caller could handle. The launcher then ends the job.
[[noreturn]] void Die(std::string_view cause);

}  // namespace limpid
