#pragma once

#include <unordered_map>

#include "diag/finding.h"
#include "tools/report/entry.h"
#include "tools/report/sources.h"

namespace limpid::tools {

// Turns the stacks of the process's depot into frames for a reader. Each address is looked up once.
class Resolver {
 public:
  Entry::Step Resolve(const Finding::Step& step);
  Entry Resolve(const Finding& finding);

  // Adds a step's next frame, unless that is Limpid's, or a leading one of the C or C++ runtime's.
  // The outermost of those names the step's call, if that was not known. Returns false past main.
  bool AddFrame(Entry::Step& step, std::shared_ptr<const StackFrame> frame, bool names_call);
  std::shared_ptr<const StackFrame> MakeFrame(SourceLocation location);

  Symbolizer& symbolizer() { return symbolizer_; }

 private:
  Symbolizer symbolizer_;
  Sources sources_;
  std::unordered_map<uint32_t, Frames> frames_;
};

}  // namespace limpid::tools
