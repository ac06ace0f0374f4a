// Gives each section and task of OpenMP a strand, so that a race does not hide because one thread
// happened to run both. The run-times' other constructs order threads through memory, which the
// tool follows by itself. This runs as part of the program.

#include <cstring>

#include "memchecker/watch/protocol.h"

// In libgomp, libomp and libiomp5.
#define WRAPPER(function) I_WRAP_SONAME_FNNAME_ZU(libZaompZa, function)

namespace limpid::watch {
namespace {

using Body = void (*)(void*);
using Copier = void (*)(void*, void*);

uintptr_t Word(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

class Deferring {
 public:
  explicit Deferring(bool defers) : did_(Ask(Request::kDefer, defers ? 1 : 0)) {}
  ~Deferring() { Ask(Request::kDefer, did_); }
  Deferring(const Deferring&) = delete;
  Deferring& operator=(const Deferring&) = delete;

 private:
  uintptr_t did_;
};

struct GnuTask {
  Body body;
  void* data;
  Copier copy;
  size_t size;
};

void CopyGnuTask(void* to, void* from) {
  const GnuTask& task = *static_cast<GnuTask*>(from);
  const Deferring programs_own(false);
  Ask(Request::kForget, Word(to), task.size);
  if (task.copy != nullptr) {
    task.copy(to, task.data);
  } else if (task.size != 0) {
    std::memcpy(to, task.data, task.size);
  }
  Ask(Request::kFork, Word(to), reinterpret_cast<uintptr_t>(task.body));
}

void RunGnuTask(void* data) {
  {
    const Deferring programs_own(false);
    reinterpret_cast<Body>(Ask(Request::kBeginTask, Word(data)))(data);
  }
  Ask(Request::kEndTask);
}

// The start of LLVM's kmp_task_t.
struct LlvmTask {
  void* shared;
  int (*body)(int thread, LlvmTask* task);
};

int RunLlvmTask(int thread, LlvmTask* task) {
  int result = 0;
  {
    const Deferring programs_own(false);
    task->body = reinterpret_cast<decltype(task->body)>(Ask(Request::kBeginTask, Word(task)));
    result = task->body(thread, task);
  }
  Ask(Request::kEndTask);
  return result;
}

// `frame` tells the constructs of a thread apart.
unsigned TakeSection(OrigFn original, const void* frame, uintptr_t count) {
  unsigned long section = 0;
  Ask(Request::kEndSection, Word(frame));
  CALL_FN_W_W(section, original, count);
  Ask(Request::kNextSection, Word(frame), static_cast<unsigned>(section));
  return section;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

// One that is not deferred, or waits for others or for an event, follows its thread's order.
void WRAPPER(GOMP_task)(Body body, void* data, Copier copy, long size, long alignment,
                        bool is_deferred, unsigned flags, void** dependences, int priority,
                        void* event) {
  constexpr unsigned kDepends = 1U << 3;
  constexpr unsigned kDetaches = 1U << 13;
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  const bool is_free = is_deferred && (flags & (kDepends | kDetaches)) == 0;
  GnuTask task{body, data, copy, static_cast<size_t>(size)};
  if (is_free) {
    body = RunGnuTask;
    data = &task;
    copy = CopyGnuTask;
    size = size != 0 ? size : 1;
  }
  const Deferring deferring(is_free);
  [[maybe_unused]] unsigned long nothing = 0;
  CALL_FN_W_10W(nothing, original, body, data, copy, size, alignment, is_deferred, flags,
                dependences, priority, event);
}

void* WRAPPER(__kmpc_omp_task_alloc)(void* location, int thread, int flags, size_t task_size,
                                     size_t shared_size, void* body) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  const Deferring deferring(true);
  unsigned long task = 0;
  CALL_FN_W_6W(task, original, location, thread, flags, task_size, shared_size, body);
  return reinterpret_cast<void*>(task);
}

int WRAPPER(__kmpc_omp_task)(void* location, int thread, LlvmTask* task) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  Ask(Request::kFork, Word(task), reinterpret_cast<uintptr_t>(task->body));
  task->body = RunLlvmTask;
  const Deferring deferring(true);
  unsigned long result = 0;
  CALL_FN_W_WWW(result, original, location, thread, task);
  return static_cast<int>(result);
}

unsigned WRAPPER(GOMP_sections_start)(unsigned count) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  return TakeSection(original, __builtin_frame_address(0), count);
}

unsigned WRAPPER(GOMP_sections_next)() {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  return TakeSection(original, __builtin_frame_address(0), 0);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace limpid::watch
