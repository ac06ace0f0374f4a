#pragma once

#include <array>
#include <string>
#include <string_view>

// The installed tree that the running tool belongs to, wherever it has been moved.
namespace limpid::tools {

inline constexpr std::string_view kLibraryName = "libmpi_abi.so.1";

std::string InstallPrefix();

inline constexpr std::array<std::string_view, 2> kForeignAbis{"mpich", "openmpi"};

// The directory that holds the libraries of one build, "optimized" or "debug", or of one foreign
// ABI, and nothing else.
std::string LibraryDirectory(std::string_view name);

// Runs a tool's main function. A Failure becomes a message and the exit status 2.
int RunTool(int (*tool)(int argc, char** argv), int argc, char** argv);

std::string_view ToolName();

}  // namespace limpid::tools
