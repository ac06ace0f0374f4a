#pragma once

#include <atomic>
#include <cstdint>

#include "base/bytes.h"
#include "base/error.h"
#include "base/processor.h"
#include "btl/transport.h"

namespace limpid::btl::sm {

// One end of a ring of records in shared memory, with one writer and one reader. The memory starts
// out as zeros.
//
// A record starts on a cache line with one word: its size, its tag, and a stamp of its position in
// the stream. The reader polls that word, so a small record moves in one cache line, and the
// reader writes only its count of consumed bytes.
class RingEnd {
 protected:
  struct alignas(2 * kCacheLine) Control {
    std::atomic<uint64_t> consumed;
    std::atomic<bool> writer_waits;
  };

  struct alignas(uint64_t) Header {
    uint32_t stamp;
    uint16_t size;
    Tag tag;
    uint8_t is_filler;  // Covers the rest of the lap, where the next record did not fit.
  };
  static_assert(kMaxRecordSize <= UINT16_MAX && std::atomic<Header>::is_always_lock_free);

  RingEnd() = default;
  explicit RingEnd(Bytes memory)
      : control_(reinterpret_cast<Control*>(memory.data())),
        data_(memory.data() + sizeof(Control)),
        capacity_(memory.size() - sizeof(Control)) {}

  static size_t Footprint(size_t size) { return RoundUp(sizeof(Header) + size, kCacheLine); }

  std::atomic<Header>& header() const {
    return *reinterpret_cast<std::atomic<Header>*>(data_ + offset_);
  }
  std::byte* payload() const { return data_ + offset_ + sizeof(Header); }
  uint32_t stamp() const { return static_cast<uint32_t>(position_ / kCacheLine) | 1U << 31; }
  size_t rest_of_lap() const { return capacity_ - offset_; }

  void Advance(size_t bytes) {
    position_ += bytes;
    offset_ = bytes == rest_of_lap() ? 0 : offset_ + bytes;
  }

  Control* control_ = nullptr;
  std::byte* data_ = nullptr;
  size_t capacity_ = 0;
  size_t offset_ = 0;
  uint64_t position_ = 0;
};

class RingWriter : RingEnd {
 public:
  RingWriter() = default;
  explicit RingWriter(Bytes memory) : RingEnd(memory), limit_(capacity_) {}

  // Null if the ring is full; the reader's TakeWakeRequest() then says so.
  [[gnu::always_inline]] std::byte* Reserve(size_t size) {
    const bool fits = Footprint(size) < rest_of_lap() && position_ + Footprint(size) < limit_;
    return fits || MakeRoom(Footprint(size)) ? payload() : nullptr;
  }

  // For a run of small records. After a lone one it would only slow the reader's next look.
  void PrefetchAhead() const {
    constexpr size_t kDistance = 6 * kCacheLine;
    if (position_ + kDistance < limit_ && kDistance < rest_of_lap())
      PrefetchToWrite(data_ + offset_ + kDistance);
  }

  [[gnu::always_inline]] void Commit(Tag tag, size_t size) {
    Publish({stamp(), static_cast<uint16_t>(size), tag, 0}, Footprint(size));
  }

 private:
  [[gnu::noinline, gnu::cold]] bool MakeRoom(size_t footprint) {
    const size_t filler = footprint > rest_of_lap() ? rest_of_lap() : 0;
    // The line after the record must be free too: Publish may clear it.
    const uint64_t end = position_ + filler + footprint + kCacheLine;
    if (end > limit_ && !RenewLimit(end)) return false;
    if (filler != 0) Publish({stamp(), 0, 0, 1}, filler);
    return true;
  }

  bool RenewLimit(uint64_t end) {
    limit_ = control_->consumed.load() + capacity_;
    if (end <= limit_) return true;
    if (!control_->writer_waits.load()) control_->writer_waits.store(true);
    limit_ = control_->consumed.load() + capacity_;
    return end <= limit_;
  }

  [[gnu::always_inline]] void Publish(Header value, size_t footprint) {
    std::atomic<Header>& place = header();
    Advance(footprint);
    // Payload of an earlier lap must not pass for the next record.
    if (header().load(std::memory_order_relaxed).stamp == stamp()) {
      header().store({}, std::memory_order_relaxed);
    }
    place.store(value, std::memory_order_release);
  }

  uint64_t limit_ = 0;
};

class RingReader : RingEnd {
 public:
  explicit RingReader(Bytes memory) : RingEnd(memory) {}

  bool has_record() const { return header().load(std::memory_order_relaxed).stamp == stamp(); }

  // Calls `take(tag, record)` on the next record, in place. Returns false if there is none.
  template <class Take>
  bool Read(const Take& take) {
    Header next = header().load(std::memory_order_acquire);
    if (next.stamp == stamp() && next.is_filler != 0) {
      Advance(rest_of_lap());
      next = header().load(std::memory_order_acquire);
    }
    if (next.stamp != stamp()) return false;
    if (Footprint(next.size) > rest_of_lap()) Die("a ring in shared memory was overwritten");
    take(next.tag, ConstBytes(payload(), next.size));
    Advance(Footprint(next.size));
    control_->consumed.store(position_, std::memory_order_release);
    return true;
  }

  // For a reader that has fallen behind.
  void PrefetchAhead() const {
    constexpr size_t kDistance = 3 * kCacheLine;
    if (kDistance < rest_of_lap()) PrefetchToRead(data_ + offset_ + kDistance);
  }

  // Whether the writer has found the ring full since the last call.
  bool TakeWakeRequest() {
    return control_->writer_waits.load(std::memory_order_relaxed) &&
           control_->writer_waits.exchange(false);
  }
};

}  // namespace limpid::btl::sm
