#include "diag/debug/current_stack.h"

#include <unordered_map>

#include "base/library_lock.h"
#include "diag/debug/python.h"
#include "diag/stack_depot.h"

namespace limpid {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local StackScope* innermost = nullptr;

[[gnu::init_priority(201)]] const Unwound kUnknown;

struct MixedStacks {
  std::unordered_map<std::string, StackId> ids;
  std::string interpreter;
};

[[gnu::init_priority(201)]] MixedStacks mixed;

// The interpreter's own frames vary as it specializes a line, so Python's take their place.
[[gnu::noinline]] StackId WithPython(StackId native, const std::string& python_frames) {
  const auto [entry, is_new] = mixed.ids.try_emplace(python_frames + std::to_string(native));
  if (!is_new) return entry->second;
  if (mixed.interpreter.empty()) mixed.interpreter = python::InterpreterModule();
  StackDepot& depot = StackDepot::Get();
  std::vector<CodeAddress> script = python::Expand(python_frames);
  std::vector<CodeAddress> frames;
  for (const CodeAddress& frame : depot.FramesOf(native)) {
    if (frame.module != mixed.interpreter || frames.empty()) {
      frames.push_back(frame);
    } else {
      frames.insert(frames.end(), script.begin(), script.end());
      script.clear();
    }
  }
  frames.insert(frames.end(), script.begin(), script.end());
  return entry->second = depot.Intern(depot.stack(native).call, frames);
}

}  // namespace

StackScope::StackScope() : outer_(innermost) {
  if (python::IsPresent() && !LibraryLock::is_held())
    python_frames_ = std::make_unique<std::string>(python::CaptureFrames());
  innermost = this;
  taken_ = nullptr;
}

StackScope::~StackScope() {
  innermost = outer_;
  taken_ = outer_ != nullptr ? outer_->unwound_.get() : nullptr;
}

const Unwound& StackScope::TakeInnermost() {
  if (innermost == nullptr) return kUnknown;
  StackScope& scope = *innermost;
  scope.unwound_ = Unwind(current_call);
  if (scope.python_frames_ && !scope.python_frames_->empty()) {
    const auto with_python = std::make_shared<Unwound>(*scope.unwound_);
    with_python->stack = WithPython(with_python->stack, *scope.python_frames_);
    scope.unwound_ = with_python;
  }
  return *(taken_ = scope.unwound_.get());
}

}  // namespace limpid
