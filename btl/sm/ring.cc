#include "btl/sm/ring.h"

#include <algorithm>

namespace limpid::btl::sm {

// The lines that the reader polls stay with it.
void RingWriter::PrepareForAnother(size_t size) const {
  if (habit_ == Habit::kStaySmall || loop_.position + size > limit_) return;
  const size_t end = std::min(size, rest_of_lap());
  for (size_t line = 2 * kCacheLine; line < end; line += kCacheLine) PrefetchToWrite(here() + line);
}

// A loop is entered only when the record is sure to fit, so the margin holds.
[[gnu::hot]] bool RingWriter::MakeRoom(size_t footprint) {
  const bool stays_small = habit_ == Habit::kStaySmall;
  if (loop_.capacity < kSmallLoop) {
    if (stays_small && TryThisLoop(footprint)) return true;
    Switch();
  } else if (stays_small && 2 * (footprint + kMargin) < other_.capacity &&
             loop_.backlog() < other_.capacity / 2 && other_.backlog() == 0) {
    Switch();
  }
  if (TryThisLoop(footprint)) return true;
  if (!loop_.control->writer_waits.load()) loop_.control->writer_waits.store(true);
  return TryThisLoop(footprint);
}

[[gnu::hot]] bool RingWriter::TryThisLoop(size_t footprint) {
  const size_t filler = footprint > rest_of_lap() ? rest_of_lap() : 0;
  const uint64_t end = loop_.position + filler + footprint;
  if (end > limit_) limit_ = loop_.control->consumed.load() + loop_.capacity - kMargin;
  if (end > limit_) return false;
  if (habit_ == Habit::kStaySmall) limit_ = std::min(limit_, end + kSmallLoop);
  if (filler != 0) Publish({stamp(), 0, 0, Kind::kFiller}, filler);
  return true;
}

void RingWriter::Switch() {
  Publish({stamp(), 0, 0, Kind::kSwitch}, kCacheLine);
  std::swap(loop_, other_);
  limit_ = 0;
}

}  // namespace limpid::btl::sm
