#include "memchecker/watch/pages.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "memchecker/watch/core.h"
#include "memchecker/watch/threads.h"

namespace limpid::watch {
namespace {

constexpr size_t kHistorySize = kShadowFactor * kPageSize;
constexpr size_t kMostHistories = (size_t{4} << 30) / kHistorySize;
constexpr size_t kMostEndedPieces = 1024;

using Pages = std::unordered_map<uintptr_t, Page>;
size_t histories = 0;

// An access may begin in the page before.
void CountInFilter(uintptr_t number, int change) {
  page_filter[number % kFilterSize] += change;
  page_filter[(number - 1) % kFilterSize] += change;
}

bool IsLibcs(uintptr_t number) {
  static Range data{};
  for (const DebugInfo* module = nullptr;
       data.size == 0 && (module = VG_(next_DebugInfo)(module)) != nullptr;) {
    if (!std::string_view(VG_(DebugInfo_get_soname)(module)).starts_with("libc.so")) continue;
    const uintptr_t text = VG_(DebugInfo_get_text_avma)(module);
    const uintptr_t bss = VG_(DebugInfo_get_bss_avma)(module);
    if (bss > text) data = {text, bss + VG_(DebugInfo_get_bss_size)(module) - text};
  }
  return (number << kPageBits) - data.start < data.size;
}

void DropHistory(Page& page) {
  if (page.history != nullptr && page.shared == nullptr) {
    VG_(free)(page.history);
    --histories;
  }
  page.history = nullptr;
  page.shared = nullptr;
  page.lock = nullptr;
}

void ForgetPart(Page& page, uintptr_t start, uintptr_t end) {
  page.DropPieces([&](const Piece& piece) {
    return piece.claim.Has(Claim::kOwn) && !piece.is_pending() && piece.Meets(start, end);
  });
  if (page.history == nullptr || page.shared != nullptr) return;
  for (uintptr_t word = start / kWordSize * kWordSize; word < end; word += kWordSize) {
    for (auto& pair : page.HistoryOf(word)) {
      for (Access& access : pair) access.bytes &= ~BytesInWord(word, start, end);
    }
  }
}

}  // namespace

std::array<uint16_t, kFilterSize> page_filter;

void WatchAllPages() {
  for (uint16_t& count : page_filter) ++count;
}

void Page::AddHistory() {
  if (histories == kMostHistories) {
    for (auto& [its_number, page] : The<Pages>()) {
      if (page.shared == nullptr) DropHistory(page);
    }
    // The stores that would have ordered the strands are gone.
    auto& lanes = The<Lanes>();
    for (Lane* lane : lanes.all) lane->Release();
    for (Lane* lane : lanes.all) lane->Acquire(lanes.Joined().times());
    lanes.limits |= kHistoryWasDropped;
  }
  history = static_cast<WordHistory*>(VG_(calloc)("limpid", 1, kHistorySize));
  ++histories;
}

void Page::MarkClaimed(const Piece& piece) {
  for (size_t word = piece.start % kPageSize / kWordSize;
       word <= (piece.end - 1) % kPageSize / kWordSize; ++word) {
    claimed[1][word] = true;
    if (piece.claim.Has(Claim::kWrites)) claimed[0][word] = true;
  }
}

void Page::AddPiece(const Piece& piece) {
  lanes_past_pieces = 0;
  size_t ended = 0;
  for (const Piece& old : pieces) ended += old.is_pending() ? 0 : 1;
  if (ended != 0) {
    size_t excess = ended > kMostEndedPieces ? ended / 2 : 0;
    DropPieces([&](const Piece& old) {
      if (old.is_pending()) return false;
      if (excess != 0) return excess-- != 0;
      return old.claim.maker == piece.claim.maker && piece.start <= old.start &&
             old.end <= piece.end && ((old.claim.traits ^ piece.claim.traits) & Claim::kOwn) == 0 &&
             (piece.claim.Has(Claim::kWrites) || !old.claim.Has(Claim::kWrites));
    });
  }
  MarkClaimed(piece);
  for (Piece& old : pieces) {
    if (old.ending != piece.ending || old.claim != piece.claim || old.end < piece.start ||
        piece.end < old.start)
      continue;
    old.start = std::min(old.start, piece.start);
    old.end = std::max(old.end, piece.end);
    return;
  }
  pieces.push_back(piece);
  ++piece.ending->holders;
}

Page* SearchPage(uintptr_t number) {
  const auto found = The<Pages>().find(number);
  if (found == The<Pages>().end()) return nullptr;
  return recent_pages[number % recent_pages.size()] = &found->second;
}

Page& PageOf(uintptr_t number) {
  if (Page* page = FindPage(number)) return *page;
  Page& page = The<Pages>()[number];
  page.number = number;
  page.is_libcs = IsLibcs(number);
  CountInFilter(number, 1);
  return page;
}

void DropIfIdle(Page& page) {
  if (page.watchers != 0 || !page.pieces.empty() || (has_strands && page.history != nullptr))
    return;
  const uintptr_t number = page.number;
  DropHistory(page);
  recent_pages[number % recent_pages.size()] = nullptr;
  CountInFilter(number, -1);
  The<Pages>().erase(number);
}

void Watch(Range range, SharedShadow* shared) {
  ForEachPart(range, [&](uintptr_t number, uintptr_t, uintptr_t) {
    Page& page = PageOf(number);
    ++page.watchers;
    if (shared == nullptr) return;
    DropHistory(page);
    const size_t position = number - (range.start >> kPageBits);
    page.shared = shared;
    page.history = reinterpret_cast<WordHistory*>(shared + 1) + position * kPageSize / kWordSize;
    page.lock = &shared->locks[position % std::size(shared->locks)];
  });
}

void Unwatch(Range range) {
  ForEachPart(range, [](uintptr_t number, uintptr_t start, uintptr_t end) {
    Page* page = FindPage(number);
    if (page == nullptr || page->watchers == 0) return;
    --page->watchers;
    page->DropPieces([&](const Piece& piece) {
      return !piece.claim.Has(Claim::kOwn) && (page->watchers == 0 || piece.Meets(start, end));
    });
    if (page->shared != nullptr) DropHistory(*page);
    DropIfIdle(*page);
  });
}

void Forget(Range range) {
  if (!has_strands) return;
  const auto forget = [](uintptr_t number, uintptr_t start, uintptr_t end) {
    Page* page = FindPage(number);
    if (page == nullptr) return;
    const bool is_whole = end - start == kPageSize && page->shared == nullptr;
    if (is_whole) DropHistory(*page);
    ForgetPart(*page, start, end);
    if (is_whole) DropIfIdle(*page);
  };
  if (range.size / kPageSize <= The<Pages>().size()) {
    ForEachPart(range, forget);
    return;
  }
  std::vector<uintptr_t> numbers;  // A reservation may span terabytes.
  for (const auto& [number, page] : The<Pages>()) numbers.push_back(number);
  for (const uintptr_t number : numbers) {
    const uintptr_t start = std::max(number << kPageBits, range.start);
    const uintptr_t end = std::min((number + 1) << kPageBits, range.start + range.size);
    if (start < end) forget(number, start, end);
  }
}

}  // namespace limpid::watch
