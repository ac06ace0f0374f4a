#pragma once

#include <string_view>

// What Valgrind cannot read or run, in words for the user.
namespace limpid::tools {

inline constexpr const char* kCureForUnknownInstruction =
    "Valgrind runs no AVX-512. If the program runs without Valgrind, build it and its libraries "
    "with -mno-avx512f, or use --check.";

inline constexpr const char* kCureForNewDwarf =
    "this Valgrind cannot read clang's DWARF 5, and may give up or name wrong lines; compile with "
    "-gdwarf-4, or use a newer Valgrind, such as conda-forge's";

// Valgrind says so only on its standard error.
inline bool SaysThatDwarfIsTooNew(std::string_view errors) {
  return errors.find("### unhandled dwarf2 abbrev form code") != std::string_view::npos;
}

}  // namespace limpid::tools
