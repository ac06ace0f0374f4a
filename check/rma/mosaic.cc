#include "check/rma/mosaic.h"

#include <algorithm>
#include <cstring>

namespace limpid::check::rma {
namespace {

bool AreAlike(const UseMap::Value& a, const UseMap::Value& b) {
  return a == b || (a && b && a->entries == b->entries);
}

// Four colours fill a word.
constexpr uint64_t kToFour = 0x0001'0001'0001'0001;

// Turns the elements from `offset` to `last` that have only the colour `from` into `to`, up to one
// that has not. Returns how many.
template <size_t... kWords>
[[gnu::noinline]] size_t Recolour(uint16_t* line, size_t offset, size_t last, size_t stride,
                                  uint64_t from, uint64_t to) {
  const auto load = [](const uint16_t* four) {
    uint64_t word = 0;
    std::memcpy(&word, four, sizeof word);
    return word;
  };
  size_t done = 0;
  for (; offset <= last && ((load(line + offset + 4 * kWords) ^ from) | ...) == 0;
       offset += stride, ++done)
    (std::memcpy(line + offset + 4 * kWords, &to, sizeof to), ...);
  return done;
}

}  // namespace

// Turns one colour into another, and counts the bytes only when it goes on to the next.
class UseMap::Mosaic::Brush : Pinned {
 public:
  Brush(Mosaic& mosaic, Address first, Change change)
      : mosaic_(mosaic), page_(first - first % kSize), change_(change) {
    ++mosaic.paintings_;
    Dip(first % kSize);
  }

  void Paint(size_t begin, size_t end) {
    while (begin != end) {
      const size_t stop = std::min(end, RoundUp(begin + 1, kLine));
      PaintInLine(std::exchange(begin, stop), stop);
    }
  }

  // Numbers have a loop of their own, within a line. Returns how many it has painted.
  size_t PaintElements(size_t offset, size_t last, size_t stride, size_t size) {
    const Line& line = mosaic_.lines_[offset / kLine];
    if (!line.each || (size != 4 && size != 8 && size != 16)) return 0;
    last = std::min(last - offset / kLine * kLine, kLine - size);
    const auto recolour = size == 4   ? Recolour<0>
                          : size == 8 ? Recolour<0, 1>
                                      : Recolour<0, 1, 2, 3>;
    const size_t done =
        recolour(line.each->data(), offset % kLine, last, stride, from_ * kToFour, to_ * kToFour);
    painted_ += done * size;
    return done;
  }

  void Lift() {
    mosaic_.palette_[to_].bytes += painted_;
    Pot& old = mosaic_.palette_[from_];
    old.bytes -= std::exchange(painted_, 0);
    if (old.bytes != 0) return;
    old = {};
    mosaic_.free_.push_back(from_);
  }

 private:
  void Dip(size_t offset) {
    from_ = mosaic_.ColourAt(offset);
    if (mosaic_.palette_[from_].painting != mosaic_.paintings_) {
      const Colour next =
          mosaic_.ColourOf(change_(mosaic_.palette_[from_].value.get(), page_ + offset));
      mosaic_.palette_[from_].painting = mosaic_.paintings_;
      mosaic_.palette_[from_].next = next;
    }
    to_ = mosaic_.palette_[from_].next;
  }

  [[gnu::noinline]] void Switch(size_t offset) {
    Lift();
    Dip(offset);
  }

  void PaintInLine(size_t begin, size_t end) {
    Line& line = mosaic_.lines_[begin / kLine];
    const bool is_whole = end - begin == kLine;
    if (is_whole && !line.each) {
      if (line.all != from_) Switch(begin);
      line.all = to_;
      painted_ += kLine;
      return;
    }
    if (!line.each) mosaic_.Split(line);
    Colours& each = *line.each;
    while (begin != end) {
      if (each[begin % kLine] != from_) Switch(begin);
      size_t run = end - begin < 4 ? 0
                                   : 4 * Recolour<0>(each.data(), begin % kLine, (end - 4) % kLine,
                                                     4, from_ * kToFour, to_ * kToFour);
      for (; begin + run != end && each[(begin + run) % kLine] == from_; ++run)
        each[(begin + run) % kLine] = to_;
      painted_ += run;
      begin += run;
    }
    if (is_whole && std::memcmp(each.data(), &each[1], sizeof each - sizeof(Colour)) == 0) {
      line = {to_, nullptr};
      --mosaic_.split_lines_;
    }
  }

  Mosaic& mosaic_;
  const Address page_;
  const Change change_;
  Colour from_ = 0;
  Colour to_ = 0;
  size_t painted_ = 0;
};

UseMap::Mosaic::Mosaic(const Value& value) {
  palette_.reserve(4);
  palette_.push_back({value, kSize});
}

void UseMap::Mosaic::Split(Line& line) {
  line.each = std::make_unique_for_overwrite<Colours>();
  // Each copy doubles what there is, which is quicker than this build's loops.
  const uint64_t four = line.all * kToFour;
  std::memcpy(line.each->data(), &four, sizeof four);
  for (size_t filled = 4; filled < kLine; filled *= 2)
    std::memcpy(&(*line.each)[filled], line.each->data(), filled * sizeof(Colour));
  ++split_lines_;
}

// Finding one of the latest lets an array that is filled piece by piece end up in one colour.
UseMap::Mosaic::Colour UseMap::Mosaic::ColourOf(Value value) {
  const auto fits = [&](Colour colour) {
    return palette_[colour].bytes != 0 && AreAlike(palette_[colour].value, value);
  };
  if (fits(latest_[0])) return latest_[0];
  std::swap(latest_[0], latest_[1]);
  if (fits(latest_[0])) return latest_[0];
  if (free_.empty()) {
    latest_[0] = static_cast<Colour>(palette_.size());
    palette_.emplace_back();
  } else {
    latest_[0] = free_.back();
    free_.pop_back();
  }
  palette_[latest_[0]].value = std::move(value);
  return latest_[0];
}

void UseMap::Mosaic::Paint(const mpi::Blocks& blocks, Change change) {
  Brush brush(*this, blocks.address, change);
  const size_t stride = std::max(blocks.stride, blocks.size);
  const size_t last = blocks.At(blocks.count - 1) % kSize;
  for (size_t offset = blocks.address % kSize; offset <= last;) {
    const size_t done = brush.PaintElements(offset, last, stride, blocks.size);
    if (done == 0) brush.Paint(offset, offset + blocks.size);
    offset += std::max<size_t>(done, 1) * stride;
  }
  brush.Lift();
}

void UseMap::Mosaic::PaintAll(Address page, Change change) {
  std::vector<Value> values;
  values.reserve(palette_.size());
  for (const Pot& pot : palette_)
    values.push_back(pot.bytes != 0 ? change(pot.value.get(), page) : Value());
  for (size_t colour = 0; colour < palette_.size(); ++colour)
    palette_[colour].value = std::move(values[colour]);
  const Value first = palette_[ColourAt(0)].value;
  if (!std::ranges::all_of(
          palette_, [&](const Pot& pot) { return pot.bytes == 0 || AreAlike(pot.value, first); }))
    return;
  palette_ = {{first, kSize}};
  free_.clear();
  latest_ = {};
  lines_ = {};
  split_lines_ = 0;
}

bool UseMap::Mosaic::HasAny(Filter filter) const {
  return std::ranges::any_of(palette_,
                             [&](const Pot& pot) { return pot.value && filter(*pot.value); });
}

size_t UseMap::Mosaic::memory() const {
  constexpr size_t kOfEachValue = sizeof(Pot) + sizeof(Uses) + 2 * sizeof(Uses::Entry);
  return sizeof *this + split_lines_ * sizeof(Colours) + palette_.size() * kOfEachValue;
}

}  // namespace limpid::check::rma
