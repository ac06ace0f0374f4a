#include "memchecker/watching.h"

#include "memchecker/watch/protocol.h"

namespace limpid::memchecker {
namespace {

using watch::Request;

[[gnu::tls_model("initial-exec")]] constinit thread_local int depth = 0;

}  // namespace

bool DetectOwnTool() { return watch::Ask(Request::kIsPresent) != 0; }

const bool kUnderOwnTool = DetectOwnTool();

bool StopWatchingThread() { return depth++ == 0 && watch::Ask(Request::kIgnore, 1) != 0; }

void ResumeWatchingThread() {
  if (--depth == 0) watch::Ask(Request::kIgnore, 0);
}

}  // namespace limpid::memchecker
