#include "diag/debug/reporter.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <bit>
#include <cstdlib>
#include <map>
#include <set>

#include "base/descriptor.h"
#include "base/error.h"
#include "diag/stack_depot.h"
#include "diag/symbolizer.h"
#include "job/job.h"
#include "job/last_words.h"
#include "job/launch_protocol.h"

namespace limpid {
namespace {

struct Known {
  Finding finding;
  uint64_t count = 0;
  uint64_t sent = 0;
};

struct Reported {
  std::map<std::string, Known> findings;
  std::set<std::pair<StackId, std::string>> unchecked;
  bool has_stopped = false;
};

[[gnu::init_priority(201)]] Reported reported;

void SendRepeats(Known& entry) {
  if (entry.sent != entry.count && HasListenerForLastWords()) {
    TellLastWords(Cat("cmd=", Finding::kCommand, " repeats=", entry.count - entry.sent,
                      entry.finding.Encode(), "\n"));
  }
  entry.sent = entry.count;
}

void Print(const Finding& finding) {
  Symbolizer symbolizer;
  const KindSpec& kind = SpecOf(finding.kind);
  std::string text = Cat("limpid: error: ", finding.summary, " [", kind.name, "]\n");
  for (const auto& [role, site, detail, is_aside] : finding.steps) {
    text += Cat("  ", role, " on rank ", site.rank, " in ", CallOf(site.stack), " ", detail, "\n",
                DescribeStack(StackDepot::Get().FramesOf(site.stack), symbolizer));
  }
  PrintDiagnostic(Cat(text, "  ", kind.advice, "\n"));
}

void WaitForDebugger(const char* script) {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
  PrintDiagnostic(Cat("limpid: ", Job::DescribeThisProcess(), " waits for: gdb -x ", script, " -p ",
                      getpid(), "\n"));
  // Not SIGSTOP, which gdb would meet again in each function that it calls.
  while (ReadFile("/proc/self/status", 1 << 16).value_or("").find("TracerPid:\t0\n") !=
         std::string::npos)
    usleep(100'000);
}

void Show(const Finding& finding) {
  const char* script = std::getenv(launch::kStopsAtFinding);
  if (script != nullptr ? std::exchange(reported.has_stopped, true) : IsGathered()) return;
  if (script != nullptr || !HasListenerForLastWords()) Print(finding);
  bool has_stopped = false;
  error_was_shown(finding.kind, has_stopped);
  if (script != nullptr && !has_stopped) WaitForDebugger(script);
}

}  // namespace

bool IsGathered() {
  static const bool is_wanted = std::getenv(launch::kGathersFindings) != nullptr;
  // Asking takes a system call. A forked child has no listener.
  static bool has_listener = false;
  if (is_wanted && !has_listener && HasListenerForLastWords())
    has_listener = pthread_atfork(nullptr, nullptr, [] { has_listener = false; }) == 0;
  return has_listener;
}

Site SiteOf(StackId own_stack) { return {Job::RankOfThisProcess(), own_stack}; }

const std::string& CallOf(StackId stack) { return StackDepot::Get().stack(stack).call; }

bool Report(const Finding& finding) {
  if (!finding.is_error() && !IsGathered()) return false;
  Known& entry = reported.findings[finding.Identity()];
  if (++entry.count == 1) entry.finding = finding;
  if (std::has_single_bit(entry.count)) SendRepeats(entry);  // The job may not get to its end.
  if (entry.count == 1 && finding.is_error()) Show(finding);
  return entry.count == 1;
}

void SendRepeatCounts() {
  for (auto& [identity, entry] : reported.findings) SendRepeats(entry);
}

void Excuse(Kind kind) {
  if (IsGathered())
    TellLastWords(Cat("cmd=", Finding::kExcuseCommand, " kind=", SpecOf(kind).name, "\n"));
}

void NoteUnchecked(std::string what, StackId cause) {
  const auto [entry, is_new] = reported.unchecked.emplace(cause, std::move(what));
  if (!is_new || !IsGathered()) return;
  TellLastWords(Cat("cmd=", Finding::kUncheckedCommand,
                    Finding{{}, entry->second, {{"", SiteOf(cause)}}}.Encode(), "\n"));
}

}  // namespace limpid
