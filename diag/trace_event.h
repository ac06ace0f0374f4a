#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/descriptor.h"
#include "base/function_ref.h"

namespace limpid {

// Text in place, which is cut where it does not fit.
template <size_t kCapacity>
class ShortText {
 public:
  // Inlined, a literal takes a store or two, where Valgrind's memcpy takes one for each letter.
  [[gnu::always_inline]] void Add(std::string_view text) {
    if (__builtin_constant_p(text.size()) && length_ + text.size() < kCapacity) {
      __builtin_memcpy(&letters_[length_], text.data(), text.size());
      length_ += text.size();
    } else {
      AddCut(text);
    }
  }
  void Add(int64_t number) {
    std::array<char, 20> digits;
    Add({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
  }

  std::string_view view() const { return {letters_.data(), std::min<size_t>(length_, kCapacity)}; }
  const char* c_str() const { return letters_.data(); }

 private:
  void AddCut(std::string_view text) {
    length_ += text.copy(&letters_[length_], kCapacity - 1 - length_);
  }

  uint8_t length_ = 0;
  std::array<char, kCapacity> letters_{};
};

// A fragment's headers, as words "name=value" that each follow a space. Few are ever read, so
// numbers are spelled only then. What does not fit is left out.
class HeaderText {
 public:
  void Clear() { length_ = 0; }

  // The literal's final zero says that a number follows.
  template <size_t kSize>
  [[gnu::always_inline]] void Add(const char (&literal)[kSize], int64_t number) {
    static_assert(kSize + sizeof number <= kLongestPart);
    if (char* to = Extend(kSize + sizeof number)) {
      __builtin_memcpy(to, literal, kSize);
      __builtin_memcpy(to + kSize, &number, sizeof number);
    }
  }
  [[gnu::always_inline]] void Add(std::string_view text) {
    const size_t size = std::min(text.size(), kLongestPart);
    if (char* to = Extend(size)) __builtin_memcpy(to, text.data(), size);
  }

  ShortText<200> Spelled() const;

 private:
  static constexpr size_t kLongestPart = 20;

  [[gnu::always_inline]] char* Extend(size_t size) {
    if (length_ > bytes_.size() - kLongestPart) return nullptr;
    return &bytes_[std::exchange(length_, static_cast<uint8_t>(length_ + size))];
  }

  uint8_t length_ = 0;
  std::array<char, 127> bytes_{};
};

// A step in the life of a fragment, as one rank sees it.
struct TraceEvent {
  enum class Stage : uint8_t { kAllocated, kPacked, kSent, kReceived, kCallback, kReleased };
  static constexpr int32_t kOtherJob = -1;

  std::string_view StageName() const;
  // "sent pml.eager #7 to rank 1, 56 bytes, in MPI_Send: tag=5".
  std::string Describe() const;

  int64_t time = 0;      // Only in a trace.
  int64_t fragment = 0;  // Counts this rank's.
  int64_t sequence = 0;  // Counts those from its sender to its receiver; 0 until it is sent.
  int32_t peer = 0;      // As reports number the ranks.
  uint32_t size = 0;
  Stage stage = Stage::kAllocated;
  bool is_incoming = false;
  ShortText<21> kind;
  ShortText<39> call;
  HeaderText headers;
};
static_assert(sizeof(TraceEvent) == 224);

// A rank's last events, in a file that outlives it. A full ring drops the oldest.
struct TraceRing {
  static constexpr int64_t kLeastCapacity = 32;

  static size_t SizeFor(int64_t capacity) {
    return sizeof(TraceRing) + capacity * sizeof(TraceEvent);
  }

  // Visits what a rank has left, oldest first. Returns how many events came before those.
  static int64_t Read(const Descriptor& file, FunctionRef<void(const TraceEvent&)> visit);

  TraceEvent* events() { return reinterpret_cast<TraceEvent*>(this + 1); }
  TraceEvent& At(int64_t number) { return events()[number % capacity]; }
  // A rank may have died while it wrote over the oldest.
  int64_t first() const { return std::max<int64_t>(0, count - capacity + 1); }

  int64_t capacity;
  std::atomic<int64_t> count;
};

}  // namespace limpid
