#pragma once

#include <map>
#include <string>

#include "base/shared_library.h"
#include "diag/call_site.h"

struct Dwfl;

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
};

// Reads modules with libdw, if that is installed.
class Symbolizer : Pinned {
 public:
  Symbolizer();
  ~Symbolizer();

  SourceLocation Resolve(const CodeAddress& code);

 private:
  Dwfl* SessionFor(const std::string& module);

  SharedLibrary dw_;
  std::map<std::string, Dwfl*> sessions_;
};

}  // namespace limpid
