#include "mpi/datatype/copy_plan.h"

#include <bit>

#include "mpi/datatype/layout.h"

namespace limpid::mpi {
namespace {

// Stops counting past `most`.
Count BlocksIn(const Layout& layout, Count most) {
  Count blocks = 0;
  for (const Layout::Run& run : layout.runs()) {
    if (blocks > most || run.count > most) return most + 1;
    blocks += run.count * (run.child == nullptr ? 1 : BlocksIn(*run.child, most));
  }
  return std::min(blocks, most + 1);
}

template <size_t kWidth, class Moves>
void Follow(CopyPlan::Direction direction, const Moves& moves, Address base, Address packed) {
  if (direction == CopyPlan::Direction::kPack) {
#pragma GCC unroll 4
    for (const auto move : moves)
      std::memcpy(PointerTo(packed + move.packed), PointerTo(base + move.place), kWidth);
  } else {
#pragma GCC unroll 4
    for (const auto move : moves)
      std::memcpy(PointerTo(base + move.place), PointerTo(packed + move.packed), kWidth);
  }
}

}  // namespace

std::unique_ptr<const CopyPlan> CopyPlan::For(const Layout& layout) {
  constexpr Count kLongestMeanBlock = 96;
  constexpr Count kMostBlocksPerRun = 8;
  constexpr Count kFewBlocks = 32;
  const Count runs = std::ssize(layout.runs());
  const Count most = kFewBlocks + kMostBlocksPerRun * runs;
  const Count blocks = BlocksIn(layout, most);
  const bool is_one_loop =
      runs == 1 && layout.runs()[0].child == nullptr && blocks >= kMostBlocksPerRun;
  if (is_one_loop || blocks > most ||
      layout.size() > std::min<Count>(blocks * kLongestMeanBlock, INT32_MAX) ||
      layout.bounds().low < INT32_MIN || layout.bounds().high > INT32_MAX) {
    return nullptr;
  }
  auto plan = std::make_unique<CopyPlan>();
  Count packed = 0;
  layout.Walk(0, 1, 0, 0, layout.size(), [&](const Blocks& some) {
    for (Count i = 0; i < some.count; ++i, packed += some.size)
      plan->AddBlock(static_cast<Count>(some.At(i)), packed, some.size);
  });
  return plan;
}

// A rest takes one move, which may repeat bytes of the one before.
void CopyPlan::AddBlock(Count place, Count packed, Count size) {
  const auto widest = static_cast<Count>(std::bit_floor<uint64_t>(std::min(size, kWidest)));
  for (Count done = 0; done < size; done += widest) {
    const auto width = static_cast<Count>(std::bit_ceil<uint64_t>(std::min(size - done, widest)));
    const Count at = std::min(done, size - width);
    moves_.at(std::countr_zero<uint64_t>(width))
        .push_back({static_cast<int32_t>(place + at), static_cast<int32_t>(packed + at)});
  }
}

void CopyPlan::Copy(Direction direction, const Blocks& copies, Address packed) const {
  constexpr Count kTile = 1024;  // Of memory that stays in the nearest cache between moves.
  constexpr Count kWorthTiling = 4;
  const Count tile = kTile / std::max(copies.size, std::min(std::abs(copies.stride), kTile / 16));
  if (std::min(tile, copies.count) < kWorthTiling) {
    for (Count i = 0; i < copies.count; ++i)
      CopyInside(direction, copies.At(i), 0, copies.size, packed + i * copies.size);
    return;
  }
  for (Count done = 0; done < copies.count; done += tile) {
    const Blocks some = copies.Part(done, tile);
    Count width = 1;
    for (const std::vector<Move>& moves : moves_) {
      for (const Move move : moves) {
        const Blocks user{some.address + move.place, some.count, some.stride, width};
        const Blocks twin{packed + done * some.size + move.packed, some.count, some.size, width};
        direction == Direction::kPack ? CopyBlocks(twin, user) : CopyBlocks(user, twin);
      }
      width *= 2;
    }
  }
}

void CopyPlan::CopyInside(Direction direction, Address base, Count begin, Count end,
                          Address packed) const {
  const auto follow = [&]<size_t kWidth>() {
    std::span<const Move> moves = moves_[std::countr_zero(kWidth)];
    if (moves.empty()) return;
    if (moves.front().packed < begin)
      moves = {std::ranges::lower_bound(moves, begin, {}, &Move::packed), moves.end()};
    if (const Count last = end - Count{kWidth}; !moves.empty() && moves.back().packed > last)
      moves = {moves.begin(), std::ranges::upper_bound(moves, last, {}, &Move::packed)};
    Follow<kWidth>(direction, moves, base, packed - begin);
  };
  follow.operator()<16>();
  follow.operator()<8>();
  follow.operator()<4>();
  follow.operator()<2>();
  follow.operator()<1>();
}

}  // namespace limpid::mpi
