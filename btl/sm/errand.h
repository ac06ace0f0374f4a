#pragma once

#include "btl/sm/cross_memory_copy.h"
#include "btl/sm/node.h"

namespace limpid::btl::sm {

// Work for a rank of this host that is spinning in a wait anyway. Nothing depends on that rank: if
// it does not take the errand at once, the asker takes it back and does the work itself.
class Errand : Pinned {
 public:
  // Reads the note, and may write an answer into it. It takes no lock and sends nothing. Returns
  // false if the asker is to do the work after all.
  using Handler = bool (*)(Node& node, int asker, std::byte* note);
  static void SetHandler(Desk::Kind kind, Handler handler);

  // Does the errand that is on `own`, this rank's desk. Returns whether there was one.
  static bool Serve(Node& node, Desk& own) {
    return own.state.load(std::memory_order_relaxed) == Desk::State::kPosted && Take(node, own);
  }

  Errand(Node& node, int helper);
  ~Errand() {
    if (desk_ != nullptr) desk_->is_reserved.store(false, std::memory_order_release);
  }

  // The rest may be called only if this is true.
  bool is_possible() const { return desk_ != nullptr; }
  std::byte* note() const { return desk_->note.data(); }
  void Post(Desk::Kind kind);
  // Must follow Post. Returns whether the helper has done the work; if not, it never will.
  [[nodiscard]] bool Await();

 private:
  static bool Take(Node& node, Desk& own);

  Node& node_;
  Desk* desk_ = nullptr;
};

// Copies one range from or to `peer`, to which this rank can attach. Returns whether every byte was
// copied.
[[nodiscard]] bool CopyAlone(Node& node, int peer, CrossMemoryCopy::Direction direction,
                             Bytes local, Address remote);

// Likewise, but if the range is long and the peer idle, each copies half.
[[nodiscard]] bool CopyTogether(Node& node, int peer, CrossMemoryCopy::Direction direction,
                                Bytes local, Address remote);

}  // namespace limpid::btl::sm
