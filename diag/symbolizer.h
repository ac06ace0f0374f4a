#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/pinned.h"
#include "diag/code_address.h"

namespace limpid {

struct SourceLocation {
  // "halo.c:26" or, without debug information, "app+0x11c9" or "app at 0x1091c9".
  std::string Brief() const;
  bool IsSameAs(const SourceLocation& other) const;

  std::string function;
  std::string file;  // Empty without debug information.
  int line = 0;
  CodeAddress code;
  bool is_absolute = false;  // Valgrind gives an address, not an offset in the module.
  bool is_from_debug_file = false;
  int function_line = 0;  // Where it is declared, if that is known. It tells namesakes apart.
};

class ModuleSymbols;

// Reads modules and their separate debug files with libdw, if that is installed.
class Symbolizer : Pinned {
 public:
  Symbolizer();
  ~Symbolizer();

  // The place, and then each call that was inlined on the way to it. Never empty.
  std::vector<SourceLocation> Resolve(const CodeAddress& code);

 private:
  std::map<std::string, std::unique_ptr<ModuleSymbols>> modules_;
};

// A line for each frame, down to main.
std::string DescribeStack(std::span<const CodeAddress> stack, Symbolizer& symbolizer);

// A symbol's name as its source has it. `file` tells whether that is Fortran.
std::string ReadableName(const std::string& symbol, std::string_view file);
bool IsFortranFile(std::string_view file);

}  // namespace limpid
