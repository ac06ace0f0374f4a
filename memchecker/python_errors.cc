// Valgrind's stacks know nothing of Python. From a thread's first MPI call on, a trace function
// looks after each line whether Valgrind has counted an error, and then notes that line.

#include <valgrind/valgrind.h>

#include "diag/debug/python.h"
#include "diag/debug/python_api.h"
#include "diag/stack_depot.h"
#include "memchecker/error_notes.h"

namespace limpid::memchecker {
namespace {

// CPython's PyTrace_ constants.
constexpr int kCall = 0;
constexpr int kLine = 2;
constexpr int kReturn = 3;

struct Trace {
  bool was_tried;
  unsigned errors;
  uint32_t line;  // That was running at the last event.
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Trace trace{};

int OnEvent(void* /*data*/, void* frame, int event, void* /*argument*/) {
  if (const unsigned errors = VALGRIND_COUNT_ERRORS;
      std::exchange(trace.errors, errors) != errors) {
    std::vector<CodeAddress> frames = python::Expand(python::FramesFrom(frame));
    if (event == kLine) frames.front().offset = frames.front().offset >> 32 << 32 | trace.line;
    if (event == kCall) frames.erase(frames.begin());
    // Not through the depot, as this thread does not hold the library lock.
    WriteNote({ErrorNote::Type::kScript, {}, 0, StackDepot::Encode("", frames)});
  }
  void* caller = event == kReturn ? PyFrame_GetBack(frame) : nullptr;
  trace.line = PyFrame_GetLineNumber(caller != nullptr ? caller : frame);
  Py_DecRef(caller);
  return 0;
}

bool HasOtherTracer() {
  void* getter = PySys_GetObject("gettrace");
  void* tracer = getter == nullptr ? nullptr : PyObject_CallObject(getter, nullptr);
  const bool has_one = tracer == nullptr || PyObject_IsTrue(tracer) != 0;
  Py_DecRef(tracer);
  return has_one;
}

void StartTracing() {
  if (std::exchange(trace.was_tried, true) || !TakesNotes() || HasOtherTracer()) return;
  trace.errors = VALGRIND_COUNT_ERRORS;
  if (void* frame = PyEval_GetFrame()) trace.line = PyFrame_GetLineNumber(frame);
  WriteNote({ErrorNote::Type::kTracing, {{}, python::InterpreterModule(), {}}});
  PyEval_SetTrace(OnEvent, nullptr);
}

[[gnu::constructor]] void Subscribe() { python::entered.Subscribe(StartTracing); }

}  // namespace
}  // namespace limpid::memchecker
