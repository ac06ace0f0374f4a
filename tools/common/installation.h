#pragma once

#include <string>
#include <string_view>

// The installed tree that the running tool belongs to, wherever it has been moved.
namespace limpid::tools {

inline constexpr std::string_view kLibraryName = "libmpi_abi.so.1";

std::string InstallPrefix();

// The directory that holds one build's library, and nothing else. `build` is "optimized" or
// "debug".
std::string BuildDirectory(std::string_view build);

// Runs a tool's main function. A Failure becomes a message and the exit status 2.
int RunTool(int (*tool)(int argc, char** argv), int argc, char** argv);

std::string_view ToolName();

}  // namespace limpid::tools
