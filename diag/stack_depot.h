#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "diag/call_site.h"
#include "diag/code_address.h"
#include "job/fields.h"

namespace limpid {

// Keeps each stack once, so that a 32-bit id can stand for it. Nothing is ever removed. Stacks that
// differ only in how often they repeat their frames are one, so recursion cannot fill it. In a
// rank, the library lock guards it.
class StackDepot {
 public:
  using FrameId = uint32_t;

  struct Stack {
    std::string call;             // The function of MPI that was called, if any.
    std::vector<FrameId> frames;  // Innermost first.
  };

  StackDepot();
  static StackDepot& Get();  // The process's.

  FrameId Intern(const CodeAddress& frame);
  StackId Intern(std::string_view call, std::span<const FrameId> frames);
  StackId Intern(std::string_view call, std::span<const CodeAddress> frames);

  const CodeAddress& frame(FrameId id) const { return frames_[id]; }
  const Stack& stack(StackId id) const { return stacks_[id]; }
  std::vector<CodeAddress> FramesOf(StackId id) const;

  // For another process's depot.
  fields::Parts Encode(StackId id) const { return Encode(stack(id).call, FramesOf(id)); }
  static fields::Parts Encode(std::string_view call, std::span<const CodeAddress> frames);
  StackId Decode(std::span<const std::string> parts);

 private:
  std::deque<CodeAddress> frames_;
  std::deque<Stack> stacks_;
  std::unordered_map<std::string, FrameId> frame_ids_;
  std::unordered_map<std::string, StackId> stack_ids_;
  std::vector<bool> is_seen_;  // By frame, within Intern.
};

}  // namespace limpid
