#pragma once

#include <array>
#include <bitset>
#include <vector>

#include "memchecker/watch/protocol.h"

// What the tool keeps for a page of the program's memory.
namespace limpid::watch {

inline constexpr unsigned kPageBits = 12;
inline constexpr uintptr_t kPageSize = uintptr_t{1} << kPageBits;
inline constexpr uintptr_t kWordSize = 8;

// The two latest loads and the two latest stores, by whether they store.
using WordHistory = std::array<std::array<Access, 2>, 2>;
static_assert(sizeof(WordHistory) == kShadowFactor * kWordSize);

// When some claims ended. Each of their pieces holds it, and the library until it closes it.
struct Ending {
  void Drop() {
    if (--holders == 0) delete this;
  }

  Moment moment{0, kPending};
  size_t holders = 1;
  std::vector<uintptr_t> own_pages;  // Of kOwn claims, by number.
};

// A claim's part in one page.
struct Piece {
  bool is_pending() const { return ending->moment.time == kPending; }
  bool Meets(uintptr_t from, uintptr_t to) const { return start < to && from < end; }

  uintptr_t start;
  uintptr_t end;
  Claim claim;
  uint32_t contacts;  // The process's, when it was declared.
  Ending* ending;
};

struct Page {
  WordHistory& HistoryOf(uintptr_t address) {
    if (history == nullptr) [[unlikely]]
      AddHistory();
    return history[address % kPageSize / kWordSize];
  }
  void AddHistory();

  void AddPiece(const Piece& piece);
  void MarkClaimed(const Piece& piece);

  template <class Predicate>
  void DropPieces(const Predicate& is_dropped) {
    const size_t dropped = std::erase_if(pieces, [&](const Piece& piece) {
      if (!is_dropped(piece)) return false;
      piece.ending->Drop();
      return true;
    });
    if (dropped == 0) return;
    claimed = {};
    for (const Piece& piece : pieces) MarkClaimed(piece);
  }

  uintptr_t number = 0;
  WordHistory* history = nullptr;
  SharedShadow* shared = nullptr;  // Then that has the history.
  uint32_t* lock = nullptr;
  uint32_t watchers = 0;
  bool is_libcs = false;           // Its locks, such as stdout's, order threads only by chance.
  uint64_t lanes_past_pieces = 0;  // A bit for each lane that is known to follow all of them.
  std::vector<Piece> pieces;
  // The words where a piece conflicts with a load, and with a store.
  std::array<std::bitset<kPageSize / kWordSize>, 2> claimed;
};

// Translated code calls the tool only where this is not 0, by a page's number modulo its size.
inline constexpr size_t kFilterSize = 1 << 20;
extern std::array<uint16_t, kFilterSize> page_filter;
void WatchAllPages();

inline std::array<Page*, 1024> recent_pages{};
Page* SearchPage(uintptr_t number);
inline Page* FindPage(uintptr_t number) {
  Page* recent = recent_pages[number % recent_pages.size()];
  return recent != nullptr && recent->number == number ? recent : SearchPage(number);
}

Page& PageOf(uintptr_t number);
void DropIfIdle(Page& page);

// Calls `visit` with each page's number, and the part of the range in it.
template <class Visitor>
void ForEachPart(Range range, const Visitor& visit) {
  for (uintptr_t start = range.start, end = start + range.size; start < end;) {
    const uintptr_t next = (start | (kPageSize - 1)) + 1;
    visit(start >> kPageBits, start, next < end ? next : end);
    start = next;
  }
}

// The bits of those bytes from `start` to `end` that lie in the word at `word`.
inline uint8_t BytesInWord(uintptr_t word, uintptr_t start, uintptr_t end) {
  const unsigned before = start > word ? start - word : 0;
  const unsigned after = end < word + kWordSize ? word + kWordSize - end : 0;
  return (0xFFU << before) & (0xFFU >> after);
}

// As in Request.
void Watch(Range range, SharedShadow* shared);
void Unwatch(Range range);
void Forget(Range range);

}  // namespace limpid::watch
