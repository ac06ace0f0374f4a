#pragma once

#include <span>
#include <string>
#include <vector>

namespace limpid::tools {

// The null-terminated array that exec takes. It points into `words`.
std::vector<char*> ExecArray(std::span<const std::string> words);

// A line that a shell would split into exactly these words.
std::string ShellLine(std::span<const std::string> words);

}  // namespace limpid::tools
