#include "diag/debug/current_stack.h"

#include <unordered_map>

#include "base/library_lock.h"
#include "diag/debug/python.h"
#include "diag/stack_depot.h"

namespace limpid {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local StackScope* innermost = nullptr;

constinit const Unwound kUnknown;

struct MixedStacks {
  std::unordered_map<std::string, StackId> ids;
  std::string interpreter;
};

[[gnu::init_priority(201)]] MixedStacks mixed;

// The interpreter's own frames vary as it specializes a line, so Python's take their place.
StackId WithPython(StackId native, const std::string& python_frames) {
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

StackScope::StackScope() {
  if (python::IsPresent() && !LibraryLock::is_held()) python_frames_ = python::CaptureFrames();
  outer_ = std::exchange(innermost, this);
}

StackScope::~StackScope() { innermost = outer_; }

const Unwound& StackScope::Stack() {
  if (unwound_) return *unwound_;
  Unwound unwound = Unwind(current_call);
  if (!python_frames_.empty()) unwound.stack = WithPython(unwound.stack, python_frames_);
  return unwound_.emplace(std::move(unwound));
}

const Unwound& UnwindCurrentCall() { return innermost == nullptr ? kUnknown : innermost->Stack(); }

}  // namespace limpid
