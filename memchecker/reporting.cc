#include "memchecker/reporting.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <map>

#include "base/descriptor.h"
#include "base/error.h"
#include "diag/symbolizer.h"
#include "job/launch_protocol.h"
#include "memchecker/shadow.h"

namespace limpid::memchecker {
namespace {

struct Known {
  Finding finding;
  uint64_t count = 0;
  uint64_t sent = 0;
};

Job* job = nullptr;
bool launcher_listens = false;
bool gathered = false;
std::map<std::string, Known> known;
std::map<const void*, CodeAddress> addresses;

std::string Identity(const Finding& finding) {
  std::string identity = finding.kind;
  for (const Finding::Step& step : finding.steps)
    identity += Cat(" ", step.site.rank, " ", step.site.code.offset);
  return identity;
}

void SendRepeats(Known& entry) {
  if (launcher_listens && entry.sent != entry.count) {
    job->Tell(entry.finding.Encode(static_cast<int64_t>(entry.count - entry.sent)));
  }
  entry.sent = entry.count;
}

void Print(const Finding& finding) {
  Symbolizer symbolizer;
  std::string text = Cat("limpid: error: ", finding.summary, " [", finding.kind, "]\n");
  for (const Finding::Step& step : finding.steps) {
    text += Cat("  ", step.role, " on rank ", step.site.rank, " at ",
                symbolizer.Resolve(step.site.code).Brief(), "  ", step.site.call, " ", step.detail,
                "\n");
  }
  PrintDiagnostic(Cat(text, "  ", finding.advice, "\n"));
}

// Valgrind has no request to raise an error, so we fail a check on a byte named after the finding.
void CountAsValgrindError(std::string_view kind) {
  static std::array<std::byte, 64> marker;  // Wide, so that no other block is near its middle.
  const ConstBytes middle = ConstBytes(marker).subspan(marker.size() / 2, 1);
  const Description description(middle, Cat("marker for Limpid's ", kind, " error,"));
  MarkNoAccess(middle);
  RequireAddressable(middle);
  MarkDefined(middle);
}

// Valgrind stops by itself at its first error, and says how to connect.
void StopForDebugger(const Finding& finding) {
  static bool has_stopped = false;
  if (std::exchange(has_stopped, true)) return;
  Print(finding);
  if (Tracking()) {
    CountAsValgrindError(finding.kind);
    return;
  }
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
  PrintDiagnostic(Cat("limpid: ", Job::DescribeThisProcess(), " waits for: gdb -x ",
                      std::getenv(launch::kStopsAtFinding), " -p ", getpid(), "\n"));
  // Not SIGSTOP, which gdb would meet again in each function that it calls.
  while (ReadFile("/proc/self/status", 1 << 16).value_or("").find("TracerPid:\t0\n") !=
         std::string::npos)
    usleep(100'000);
}

}  // namespace

void StartReporting(Job& its_job) {
  job = &its_job;
  launcher_listens = job->has_own_launcher();
  gathered = launcher_listens && std::getenv(launch::kGathersFindings) != nullptr;
}

void StopReporting() {
  for (auto& [identity, entry] : known) SendRepeats(entry);
  known.clear();
  launcher_listens = gathered = false;
  job = nullptr;
}

bool IsGathered() { return gathered; }

Site SiteOf(const CallSite& call) {
  const auto [entry, is_new] = addresses.try_emplace(call.return_address);
  if (is_new) entry->second = CodeAddress::OfCall(call.return_address);
  return {job == nullptr ? 0 : job->rank(), call.function, entry->second};
}

void Report(const Finding& finding) {
  const bool is_error = finding.severity == Finding::Severity::kError;
  if (!is_error && !gathered) return;
  Known& entry = known[Identity(finding)];
  if (++entry.count == 1) entry.finding = finding;
  if (std::has_single_bit(entry.count)) SendRepeats(entry);  // The job may not get to its end.
  if (entry.count == 1 && is_error && std::getenv(launch::kStopsAtFinding) != nullptr) {
    StopForDebugger(finding);
    return;
  }
  if (entry.count != 1 || gathered) return;
  if (!launcher_listens) Print(finding);
  if (Tracking()) CountAsValgrindError(finding.kind);
}

}  // namespace limpid::memchecker
