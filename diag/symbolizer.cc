#include "diag/symbolizer.h"

#include <cxxabi.h>

#include <cstdlib>

#include "base/text.h"
#include "diag/module_symbols.h"

namespace limpid {

std::string SourceLocation::Brief() const {
  if (!file.empty()) return Cat(BaseName(file), ":", line);
  return code.module.empty()
             ? "an unknown place"
             : Cat(BaseName(code.module), is_absolute ? " at " : "+", Hex(code.offset));
}

bool SourceLocation::IsSameAs(const SourceLocation& other) const {
  if ((!file.empty() && !other.file.empty()) || is_absolute == other.is_absolute)
    return Brief() == other.Brief();
  constexpr uint64_t kLoadAlignment = 4096;
  return (code.offset - other.code.offset) % kLoadAlignment == 0;
}

Symbolizer::Symbolizer() = default;
Symbolizer::~Symbolizer() = default;

std::vector<SourceLocation> Symbolizer::Resolve(const CodeAddress& code) {
  if (code.is_script())
    return {{code.script_function, code.module, static_cast<int>(code.offset), code, false, false,
             static_cast<int>(code.offset >> 32)}};
  std::unique_ptr<ModuleSymbols>& module = modules_[code.module];
  if (!module) module = std::make_unique<ModuleSymbols>(code.module);
  return module->Resolve(code);
}

std::string DescribeStack(std::span<const CodeAddress> stack, Symbolizer& symbolizer) {
  constexpr size_t kMostShown = 32;
  std::string text;
  for (const CodeAddress& code : stack.first(std::min(stack.size(), kMostShown))) {
    for (const SourceLocation& frame : symbolizer.Resolve(code)) {
      text += Printable(Cat(text.empty() ? "  at " : "  by ", frame.function, " (", frame.Brief()));
      text += ")\n";
      if (frame.function == "main") return text;
    }
  }
  return text;
}

bool IsFortranFile(std::string_view file) {
  const std::string suffix = Lowercase(file.substr(file.rfind('.') + 1));
  return suffix == "f" || suffix == "for" || suffix == "fpp" || suffix == "ftn" ||
         (suffix.size() == 3 && suffix[0] == 'f' && ParseInteger(suffix.substr(1)));
}

std::string ReadableName(const std::string& symbol, std::string_view file) {
  if (symbol.starts_with("_Z")) {
    char* readable = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
    std::string result = readable != nullptr ? readable : symbol;
    std::free(readable);
    return result;
  }
  constexpr std::string_view kInModule = "_MOD_";
  if (const size_t end = symbol.find(kInModule);
      symbol.starts_with("__") && end > 2 && end != std::string::npos)
    return Cat(symbol.substr(2, end - 2), "::", symbol.substr(end + kInModule.size()));
  if (symbol == "MAIN__") return "the main program";
  return IsFortranFile(file) && symbol.ends_with('_') ? symbol.substr(0, symbol.size() - 1)
                                                      : symbol;
}

}  // namespace limpid
