#pragma once

#include <array>
#include <memory>
#include <vector>

#include "mpi/datatype/blocks.h"

namespace limpid::mpi {

class Layout;

// A layout of many short blocks, compiled into lists of moves of one width each. Following them
// takes no call and no branch that depends on the blocks.
class CopyPlan {
 public:
  enum class Direction : uint8_t { kPack, kUnpack };

  // Null if walking the layout is as quick, or the plan would be much larger than the layout.
  static std::unique_ptr<const CopyPlan> For(const Layout& layout);

  // Between `copies` of the layout and their packed form.
  void Copy(Direction direction, const Blocks& copies, Address packed) const;

  // The same for the packed bytes from `begin` up to `end` of one copy; `packed` has the first. It
  // may leave out up to kWidest - 1 bytes at either end.
  static constexpr Count kWidest = 16;
  void CopyInside(Direction direction, Address base, Count begin, Count end, Address packed) const;

 private:
  struct Move {
    int32_t place;
    int32_t packed;
  };
  static constexpr size_t kWidths = 5;

  void AddBlock(Count place, Count packed, Count size);

  std::array<std::vector<Move>, kWidths> moves_;  // By the logarithm of the width; in packed order.
};

}  // namespace limpid::mpi
