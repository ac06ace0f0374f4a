#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "base/processor.h"
#include "btl/transport.h"
#include "job/last_words.h"

namespace limpid::btl::sm {

// One end of a ring of records in shared memory, with one writer and one reader. The memory starts
// out as zeros.
//
// A record starts on a cache line with one word: its size, its tag, and a stamp of its position in
// the stream. The reader polls that word, so a small record moves in one cache line, and the
// reader writes only its count of consumed bytes. A long record's payload starts on the next line,
// where the polling does not slow its writer.
//
// There are two loops: a small one in the first page, and a large one in the rest. The reader
// follows the writer's marks from one to the other.
class RingEnd {
 public:
  static constexpr size_t kSmallLoop = 4096;
  static constexpr size_t kLong = 512;

 protected:
  struct alignas(2 * kCacheLine) Control {
    std::atomic<uint64_t> consumed;
    std::atomic<bool> writer_waits;
  };

  enum class Kind : uint8_t {
    kShortRecord,
    kLongRecord,
    kFiller,  // Covers the rest of the lap, where the next record did not fit.
    kSwitch,  // The next record is in the other loop.
  };

  struct alignas(uint64_t) Header {
    uint32_t stamp;
    uint16_t size;
    Tag tag;
    Kind kind;
  };
  static_assert(kMaxRecordSize <= UINT16_MAX && std::atomic<Header>::is_always_lock_free);

  struct Loop {
    Loop() = default;
    explicit Loop(Bytes memory)
        : control(reinterpret_cast<Control*>(memory.data())),
          data(memory.data() + sizeof(Control)),
          capacity(memory.size() - sizeof(Control)) {}

    size_t backlog() const { return position - control->consumed.load(); }

    Control* control = nullptr;
    std::byte* data = nullptr;
    size_t capacity = 0;
    size_t offset = 0;
    uint64_t position = 0;
  };

  RingEnd() = default;
  explicit RingEnd(Bytes memory)
      : other_(memory.subspan(kSmallLoop)), loop_(memory.first(kSmallLoop)) {}

  static Kind KindFor(size_t size) { return size < kLong ? Kind::kShortRecord : Kind::kLongRecord; }
  static size_t Lead(Kind kind) { return kind == Kind::kShortRecord ? sizeof(Header) : kCacheLine; }
  static size_t Footprint(Kind kind, size_t size) { return RoundUp(Lead(kind) + size, kCacheLine); }

  std::byte* here() const { return loop_.data + loop_.offset; }
  std::atomic<Header>& header() const { return *reinterpret_cast<std::atomic<Header>*>(here()); }
  uint32_t stamp() const { return static_cast<uint32_t>(loop_.position / kCacheLine) | 1U << 31; }
  size_t rest_of_lap() const { return loop_.capacity - loop_.offset; }

  void Advance(size_t bytes) {
    loop_.position += bytes;
    loop_.offset = bytes == rest_of_lap() ? 0 : loop_.offset + bytes;
  }

  Loop other_;
  Loop loop_;
};

class RingWriter : RingEnd {
 public:
  // Where many ranks share a core's caches, a ring should stay small. Elsewhere that would only
  // make the writer look at the reader's count more often.
  enum class Habit : uint8_t { kSpreadOut, kStaySmall };

  RingWriter() = default;
  RingWriter(Bytes memory, Habit habit)
      : RingEnd(memory), limit_(loop_.capacity - kMargin), habit_(habit) {}

  // Null if the ring is full; the reader's TakeWakeRequest() then says so.
  [[gnu::always_inline]] std::byte* Reserve(size_t size) {
    const size_t footprint = Footprint(KindFor(size), size);
    // Or the reader would take the first line back while the others are fetched.
    for (size_t line = kCacheLine; size < kLong && line < footprint; line += kCacheLine)
      PrefetchToWrite(here() + line);
    const bool fits = footprint < rest_of_lap() && loop_.position + footprint <= limit_;
    return fits || MakeRoom(footprint) ? here() + Lead(KindFor(size)) : nullptr;
  }

  bool is_drained() const { return loop_.backlog() == 0 && other_.backlog() == 0; }

  // For a run of small records. After a lone one it would only slow the reader's next look.
  void PrefetchAhead() const {
    constexpr size_t kDistance = 6 * kCacheLine;
    if (loop_.position + kDistance < limit_ && kDistance < rest_of_lap())
      PrefetchToWrite(here() + kDistance);
  }

  // After a long record: takes the lines for the next one from the reader's cache, while the reader
  // is busy with this one.
  void PrepareForAnother(size_t size) const;

  // Sends the first `size` of the `reserved` bytes.
  [[gnu::always_inline]] void Commit(Tag tag, size_t size, size_t reserved) {
    const Kind kind = KindFor(reserved);
    Publish({stamp(), static_cast<uint16_t>(size), tag, kind}, Footprint(kind, size));
  }

 private:
  // Stays free after each record: a line for a kSwitch, and one that Publish may clear.
  static constexpr size_t kMargin = 2 * kCacheLine;

  bool MakeRoom(size_t footprint);
  bool TryThisLoop(size_t footprint);
  void Switch();

  [[gnu::always_inline]] void Publish(Header value, size_t footprint) {
    std::atomic<Header>& place = header();
    Advance(footprint);
    // Payload of an earlier lap must not pass for the next record.
    if (header().load(std::memory_order_relaxed).stamp == stamp()) {
      header().store({}, std::memory_order_relaxed);
    }
    place.store(value, std::memory_order_release);
  }

  uint64_t limit_ = 0;  // Up to this position, records fit without a look at the reader.
  Habit habit_ = Habit::kSpreadOut;
};

class RingReader : RingEnd {
 public:
  explicit RingReader(Bytes memory) : RingEnd(memory) {}

  // It polls the second line too, so that a record of two arrives at once.
  bool has_record() const {
    PrefetchToRead(here() + kCacheLine);
    return header().load(std::memory_order_relaxed).stamp == stamp();
  }

  // Calls `take(tag, record)` on the next record, in place. Returns false if there is none.
  template <class Take>
  bool Read(const Take& take) {
    while (true) {
      const Header next = header().load(std::memory_order_acquire);
      if (next.stamp != stamp()) return false;
      if (next.kind <= Kind::kLongRecord) [[likely]] {
        const size_t footprint = Footprint(next.kind, next.size);
        if (footprint > rest_of_lap()) Die("a ring in shared memory was overwritten");
        take(next.tag, ConstBytes(here() + Lead(next.kind), next.size));
        Consume(footprint);
        return true;
      }
      Consume(next.kind == Kind::kFiller ? rest_of_lap() : kCacheLine);
      if (next.kind == Kind::kSwitch) std::swap(loop_, other_);
    }
  }

  // For a reader that has fallen behind.
  void PrefetchAhead() const {
    constexpr size_t kDistance = 3 * kCacheLine;
    if (kDistance < rest_of_lap()) PrefetchToRead(here() + kDistance);
  }

  // Whether the writer has found the ring full since the last call. It can only in the large loop,
  // which it does not leave while it waits.
  bool TakeWakeRequest() {
    return loop_.control->writer_waits.load(std::memory_order_relaxed) &&
           loop_.control->writer_waits.exchange(false);
  }

 private:
  void Consume(size_t bytes) {
    Advance(bytes);
    loop_.control->consumed.store(loop_.position, std::memory_order_release);
  }
};

}  // namespace limpid::btl::sm
