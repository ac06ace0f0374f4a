#include "memchecker/error_notes.h"

#include <unistd.h>
#include <valgrind/memcheck.h>

#include <cstdlib>
#include <map>
#include <tuple>

#include "diag/debug/reporter.h"
#include "job/launch_protocol.h"
#include "memchecker/shadow.h"

namespace limpid::memchecker {
namespace {

struct Written {
  std::map<std::string, size_t> notes;
  std::map<std::tuple<Kind, int, StackId>, int64_t> blocks;
};

[[gnu::init_priority(201)]] Written written;

// Returns the note's own number.
size_t WriteIfNew(const ErrorNote& note) {
  const auto [entry, is_new] = written.notes.try_emplace(
      Cat(static_cast<int>(note.type), " ", note.finding.Identity()), written.notes.size());
  if (is_new) WriteNote(note);
  return entry->second;
}

[[gnu::noinline]] void Check(Need need, ConstBytes bytes) {
  if (need == Need::kDefined) {
    VALGRIND_CHECK_MEM_IS_DEFINED(bytes.data(), bytes.size());
  } else {
    VALGRIND_CHECK_MEM_IS_ADDRESSABLE(bytes.data(), bytes.size());
  }
}

// Valgrind merges errors whose four innermost frames are equal, and those of a check are always the
// library's. So each stack of the user's reaches the check by a route of its own, through three of
// these functions.
constexpr size_t kWays = 32;
constexpr int kTurns = 3;
using Way = void (*)(size_t route, int turns, Need need, ConstBytes bytes);
Way WayFor(size_t route);

template <size_t kWay>
[[gnu::noinline]] void TakeRoute(size_t route, int turns, Need need, ConstBytes bytes) {
  if (turns == 0) {
    Check(need, bytes);
  } else {
    WayFor(route)(route / kWays, turns - 1, need, bytes);
  }
  asm volatile("" : : "i"(kWay));  // Neither a tail call, nor the twin of another way.
}

Way WayFor(size_t route) {
  static constexpr auto kAll = []<size_t... kWay>(std::index_sequence<kWay...>) {
    return std::array<Way, kWays>{TakeRoute<kWay>...};
  }(std::make_index_sequence<kWays>());
  return kAll[route % kWays];
}

void CheckWithNote(const ErrorNote& note, Need need, ConstBytes bytes) {
  const size_t route = WriteIfNew(note);
  WayFor(route)(route / kWays, kTurns - 1, need, bytes);
}

// Valgrind has no request to raise an error, so we fail a check on a byte named after the finding.
// With --vgdb-error it then stops, and says how to connect.
void CountAsValgrindError(Kind kind, bool& has_stopped) {
  if (!Tracking()) return;
  static std::array<std::byte, 64> marker;  // Wide, so that no other block is near its middle.
  const ConstBytes middle = ConstBytes(marker).subspan(marker.size() / 2, 1);
  const Description description(middle, Cat("marker for Limpid's ", SpecOf(kind).name, " error,"));
  MarkNoAccess(middle);
  if (TakesNotes()) WriteNote({ErrorNote::Type::kMarker});
  Check(Need::kAddressable, middle);
  MarkDefined(middle);
  has_stopped = true;
}

[[gnu::constructor]] void Subscribe() {
  error_was_shown.Subscribe(CountAsValgrindError);
  if (TakesNotes()) WriteNote({ErrorNote::Type::kLoaded});
}

}  // namespace

bool TakesNotes() {
  static const bool takes_notes = [] {
    const char* stage = std::getenv(launch::kValgrindStage);
    return stage != nullptr && stage[0] == launch::kValgrindRuns &&
           ParseInteger(stage + 1) == getpid();
  }();
  return takes_notes;
}

void WriteNote(const ErrorNote& note) { VALGRIND_PRINTF("%s\n", note.Encode().c_str()); }

void WriteNoteOnce(const ErrorNote& note) {
  if (TakesNotes()) WriteIfNew(note);
}

void ReportUnmet(Need need, ConstBytes bytes, const char* doubt) {
  if (!TakesNotes()) {
    Check(need, bytes);
    return;
  }
  const Kind kind = need == Need::kDefined ? Kind::kUndefinedArgument : Kind::kBadBuffer;
  CheckWithNote({ErrorNote::Type::kDemand, {kind, "", {{"used", Here()}}, doubt}}, need, bytes);
}

void ShowWhereFreed(Address address, const Finding& finding) {
  if (TakesNotes()) {
    CheckWithNote({ErrorNote::Type::kWhereFreed, finding}, Need::kAddressable, BytesAt(address, 1));
  } else {
    Check(Need::kAddressable, BytesAt(address, 1));
  }
}

int64_t NumberOfBlockNote(Kind kind, const Finding::Step& cause) {
  const auto [entry, is_new] =
      written.blocks.try_emplace({kind, cause.site.rank, cause.site.stack}, written.blocks.size());
  if (is_new) WriteNote({ErrorNote::Type::kBlock, {kind, "", {cause}}, entry->second});
  return entry->second;
}

}  // namespace limpid::memchecker
