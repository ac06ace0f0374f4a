#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace limpid::tools {

// The null-terminated array that exec takes. It points into `words`.
std::vector<char*> ExecArray(std::span<const std::string> words);

// The command's words, and the words inside them: `env`, `time` or `sh -c` may come first.
std::vector<std::string_view> AllWords(std::span<const std::string> command);

// Splits as a shell does at spaces, quotes and backslashes, but expands nothing. Throws a Failure
// if a quote is left open.
std::vector<std::string> ShellWords(std::string_view line);

// A line that a shell would split into exactly these words.
std::string ShellLine(std::span<const std::string> words);

}  // namespace limpid::tools
