#pragma once

#include <cstdint>
#include <vector>

#include "memchecker/watch/core.h"

namespace limpid::watch {

// What a block does with the values that it loads.
class BlockFacts {
 public:
  explicit BlockFacts(const IRSB& block);

  // Access::kTested and kAwaited, for the load into `temporary`.
  uint8_t TraitsOf(IRTemp temporary) const { return decides_[temporary] ? traits_ : 0; }

  bool compares_vectors() const { return compares_vectors_; }

 private:
  void MarkOperands(const IRExpr& value);

  std::vector<bool> decides_;  // By temporary: whether the block's branch depends on it.
  uint8_t traits_ = 0;
  bool compares_vectors_ = false;
};

}  // namespace limpid::watch
