#pragma once

#include <optional>

#include "btl/debug/chaos.h"
#include "btl/debug/recorder.h"
#include "btl/debug/serial_scheduler.h"

namespace limpid::btl {

// What the debug build adds to a Network. Use it under `if constexpr (kChecked)`.
struct Instruments : Pinned {
  // Collective over the job.
  Instruments(Job& job, sm::Node& node, FragmentPool& pool, const Parameters& parameters);
  ~Instruments();

  static Instruments& Get() { return *instance; }

  // How much of `most` bytes goes into the next fragment: all, unless chaos wants less.
  int64_t PieceOf(int64_t most, int64_t unit = 1) {
    return chaos ? chaos->SizeUpTo(most / unit) * unit : most;
  }
  bool is_simulating() const { return scheduler && scheduler->is_running(); }

  static inline Instruments* instance = nullptr;

  Recorder recorder;
  std::unique_ptr<Chaos> chaos;
  std::unique_ptr<SerialScheduler> scheduler;
};

}  // namespace limpid::btl
