#include "memchecker/finding.h"

#include <valgrind/memcheck.h>

#include <array>
#include <set>

#include "base/error.h"
#include "memchecker/shadow.h"

namespace limpid::memchecker {
namespace {

int reporting_rank = 0;
std::set<std::string> printed;

std::string Identity(const Finding& finding) {
  std::string identity(finding.kind);
  for (const Finding::Step& step : finding.steps) {
    identity += Hex(AddressOf(step.site.return_address));
  }
  return identity;
}

std::string Render(const Finding& finding) {
  constexpr size_t kRoleWidth = 10;
  std::string text = Cat("limpid: error on rank ", reporting_rank, ": ", finding.summary, "\n");
  for (const Finding::Step& step : finding.steps) {
    text += Cat("  ", step.role, std::string(kRoleWidth - step.role.size(), ' '), "at ",
                DescribeLocation(step.site.return_address), "  ", step.site.function, "\n");
  }
  return Cat(text, "  ", finding.advice, "\n");
}

// Valgrind has no request to raise an error, so we fail a check on a byte named after the finding.
void CountAsValgrindError(std::string_view kind) {
  static std::array<std::byte, 64> marker;  // Wide, so that no other block is near its middle.
  const ConstBytes middle = ConstBytes(marker).subspan(marker.size() / 2, 1);
  const std::string name = Cat("marker for Limpid's ", kind, " error above,");
  const auto block = VALGRIND_CREATE_BLOCK(middle.data(), middle.size(), name.c_str());
  MarkNoAccess(middle);
  RequireAddressable(middle);
  MarkDefined(middle);
  VALGRIND_DISCARD(block);
}

}  // namespace

void SetReportingRank(int rank) { reporting_rank = rank; }

void Report(const Finding& finding) {
  if (!printed.insert(Identity(finding)).second) return;
  PrintDiagnostic(Render(finding));
  if (Tracking()) CountAsValgrindError(finding.kind);
}

}  // namespace limpid::memchecker
