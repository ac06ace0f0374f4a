#pragma once

#include "btl/sm/cross_memory_copy.h"
#include "btl/sm/node.h"

namespace limpid::btl::sm {

// Work for a rank of this host that waits or polls anyway. Nothing depends on that rank: if
// it does not take the request soon, the requester takes it back and does the work itself.
class AssistRequest : Pinned {
 public:
  // Reads the payload, and may write an answer into it. It waits for nobody and sends nothing.
  // Returns false if the requester is to do the work after all.
  using Handler = bool (*)(Node& node, int requester, std::byte* payload);
  static void SetHandler(AssistMailbox::Kind kind, Handler handler);

  // Does the request that is on `own`, this rank's mailbox. Returns whether there was one.
  static bool Serve(Node& node, AssistMailbox& own) {
    if (!own.is_polled.load(std::memory_order_relaxed))
      own.is_polled.store(true, std::memory_order_relaxed);
    return own.state.load(std::memory_order_relaxed) == AssistMailbox::State::kSubmitted &&
           Take(node, own);
  }

  // It waits for about as long as the work would take the requester, in nanoseconds.
  AssistRequest(Node& node, int helper, int64_t own_time);
  ~AssistRequest() {
    if (mailbox_ != nullptr) mailbox_->is_reserved.store(false, std::memory_order_release);
  }

  // The rest may be called only if this is true.
  bool is_possible() const { return mailbox_ != nullptr; }
  std::byte* payload() const { return mailbox_->payload.data(); }
  void Submit(AssistMailbox::Kind kind);
  // Must follow Submit. Returns whether the helper has done the work; if not, it never will.
  [[nodiscard]] bool Await();

 private:
  static bool Take(Node& node, AssistMailbox& own);

  Node& node_;
  const int64_t patience_;
  Node::Luck& luck_;
  AssistMailbox* mailbox_ = nullptr;
};

// Copies one range from or to `peer`, to which this rank can attach. Returns whether every byte was
// copied.
[[nodiscard]] bool CopyAlone(Node& node, int peer, CrossMemoryCopy::Direction direction,
                             Bytes local, Address remote);

// Likewise, but if the range is long and the peer idle, each copies half.
[[nodiscard]] bool CopyTogether(Node& node, int peer, CrossMemoryCopy::Direction direction,
                                Bytes local, Address remote);

}  // namespace limpid::btl::sm
