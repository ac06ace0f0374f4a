#pragma once

#include <optional>

#include "btl/debug/chaos.h"
#include "btl/debug/recorder.h"
#include "btl/debug/turns.h"

namespace limpid::btl {

// What the debug build adds to a Network. Use it under `if constexpr (kChecked)`.
struct Instruments : Pinned {
  // Collective over the job.
  Instruments(Job& job, sm::Node& node, FragmentPool& pool, const Parameters& parameters);
  ~Instruments();

  static Instruments& Get();

  // How much of `most` bytes goes into the next fragment: all, unless chaos wants less.
  int64_t PieceOf(int64_t most, int64_t unit = 1) {
    return chaos ? chaos->SizeUpTo(most / unit) * unit : most;
  }
  bool is_simulating() const { return turns && turns->are_taken(); }

  Recorder recorder;
  std::unique_ptr<Chaos> chaos;
  std::unique_ptr<Turns> turns;
};

}  // namespace limpid::btl
