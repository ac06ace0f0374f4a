#include "mpi/datatype/blocks.h"

namespace limpid::mpi {
namespace {

// Each block is one move of kWidth bytes or, with kBothEnds, two that may overlap.
template <size_t kWidth, bool kBothEnds = false>
void CopyEach(Blocks to, Blocks from) {
  const size_t tail = from.size - kWidth;
#pragma GCC unroll 4
  for (Count i = 0; i < from.count; ++i) {
    std::memcpy(PointerTo(to.At(i)), PointerTo(from.At(i)), kWidth);
    if (kBothEnds) std::memcpy(PointerTo(to.At(i) + tail), PointerTo(from.At(i) + tail), kWidth);
  }
}

// A processor does fewer stores than loads in a cycle.
template <class Word>
void Gather(Blocks to, Blocks from) {
  using Words [[gnu::vector_size(2 * sizeof(Word))]] = Word;
  const auto load = [&](Count i) {
    Word word{};
    std::memcpy(&word, PointerTo(from.At(i)), sizeof word);
    return word;
  };
  Count done = 0;
#pragma GCC unroll 4
  for (; done + 1 < from.count; done += 2) {
    const Words words{load(done), load(done + 1)};
    std::memcpy(PointerTo(to.address + done * sizeof(Word)), &words, sizeof words);
  }
  CopyEach<sizeof(Word)>(to.Part(done, 1), from.Part(done, 1));
}

template <size_t kWidth>
void CopyShort(const Blocks& to, const Blocks& from) {
  if (from.size == kWidth) {
    CopyEach<kWidth>(to, from);
  } else if constexpr (kWidth > 1) {
    from.size > Count{kWidth} ? CopyEach<kWidth, true>(to, from) : CopyShort<kWidth / 2>(to, from);
  }
}

}  // namespace

void CopyBlocks(const Blocks& to, const Blocks& from) {
  constexpr Count kWidest = 32;
  if (from.count > 1 && to.stride == to.size && from.stride == from.size) {
    CopyBytes(PointerTo(to.address), BytesAt(from.address, from.count * from.size));
  } else if (from.size == sizeof(uint64_t) && to.stride == to.size) {
    Gather<uint64_t>(to, from);
  } else if (from.size <= 2 * kWidest) {
    CopyShort<kWidest>(to, from);
  } else {
    for (Count i = 0; i < from.count; ++i)
      CopyBytes(PointerTo(to.At(i)), BytesAt(from.At(i), from.size));
  }
}

}  // namespace limpid::mpi
