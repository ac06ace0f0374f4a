#pragma once

#include <array>

#include "check/rma/use_map.h"

namespace limpid::check::rma {

// A page of a UseMap whose bytes differ. Each has a colour, which stands for a value.
class UseMap::Mosaic : Pinned {
 public:
  static constexpr size_t kSize = 4096;

  explicit Mosaic(const Value& value);

  // The blocks are as for UseMap::Update, and within this page.
  void Paint(const mpi::Blocks& blocks, Change change);
  void PaintAll(Address page, Change change);

  const Uses* At(size_t offset) const { return palette_[ColourAt(offset)].value.get(); }
  bool HasAny(Filter filter) const;
  bool is_plain() const { return palette_[ColourAt(0)].bytes == kSize; }
  size_t colours() const { return palette_.size(); }

  size_t memory() const;

 private:
  using Colour = uint16_t;
  static constexpr size_t kLine = 256;
  using Colours = std::array<Colour, kLine>;

  struct Pot {
    Value value;
    size_t bytes = 0;  // 0 if it is free.
    // What a painting has turned it into.
    uint64_t painting = 0;
    Colour next = 0;
  };

  struct Line {
    Colour all = 0;  // Unless it has one for each.
    std::unique_ptr<Colours> each;
  };

  class Brush;

  Colour ColourAt(size_t offset) const {
    const Line& line = lines_[offset / kLine];
    return line.each ? (*line.each)[offset % kLine] : line.all;
  }
  Colour ColourOf(Value value);
  void Split(Line& line);

  std::vector<Pot> palette_;
  std::vector<Colour> free_;
  std::array<Colour, 2> latest_{};
  uint64_t paintings_ = 0;
  std::array<Line, kSize / kLine> lines_;
  size_t split_lines_ = 0;
};

}  // namespace limpid::check::rma
