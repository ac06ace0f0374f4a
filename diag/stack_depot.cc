#include "diag/stack_depot.h"

#include "base/error.h"

namespace limpid {
namespace {

// Findings are made while the process ends, so this outlives other static objects.
[[gnu::init_priority(200)]] StackDepot process_depot;

// A deeper stack is kept without its repeated frames.
constexpr size_t kMostWithRepeats = 256;

}  // namespace

StackDepot::StackDepot() { Intern("", std::span<const FrameId>()); }

StackDepot& StackDepot::Get() { return process_depot; }

StackDepot::FrameId StackDepot::Intern(const CodeAddress& frame) {
  const auto [entry, is_new] = frame_ids_.try_emplace(
      Cat(frame.offset, " ", frame.script_function, "\n", frame.module), frames_.size());
  if (is_new) {
    frames_.push_back(frame);
    is_seen_.push_back(false);
  }
  return entry->second;
}

StackId StackDepot::Intern(std::string_view call, std::span<const FrameId> frames) {
  std::vector<FrameId> distinct;
  distinct.reserve(frames.size());
  for (const FrameId frame : frames) {
    if (!is_seen_[frame]) distinct.push_back(frame);
    is_seen_[frame] = true;
  }
  for (const FrameId frame : distinct) is_seen_[frame] = false;
  std::string key(call);
  key.push_back('\0');
  key.append(reinterpret_cast<const char*>(distinct.data()), distinct.size() * sizeof(FrameId));
  const auto [entry, is_new] = stack_ids_.try_emplace(std::move(key), stacks_.size());
  if (is_new) {
    if (frames.size() <= kMostWithRepeats) distinct.assign(frames.begin(), frames.end());
    stacks_.push_back({std::string(call), std::move(distinct)});
  }
  return entry->second;
}

StackId StackDepot::Intern(std::string_view call, std::span<const CodeAddress> frames) {
  std::vector<FrameId> ids;
  for (const CodeAddress& frame : frames) ids.push_back(Intern(frame));
  return Intern(call, ids);
}

std::vector<CodeAddress> StackDepot::FramesOf(StackId id) const {
  std::vector<CodeAddress> frames;
  for (const FrameId frame_id : stack(id).frames) frames.push_back(frame(frame_id));
  return frames;
}

// The call, and three parts for each frame. A module that is empty is that of the frame before.
fields::Parts StackDepot::Encode(std::string_view call, std::span<const CodeAddress> frames) {
  fields::Parts parts{std::string(call)};
  std::string_view module;
  for (const CodeAddress& frame : frames) {
    if (frame.module.empty()) continue;
    parts.insert(parts.end(), {frame.module == module ? "" : frame.module, Cat(frame.offset),
                               frame.script_function});
    module = frame.module;
  }
  return parts;
}

StackId StackDepot::Decode(std::span<const std::string> parts) {
  if (parts.size() % 3 != 1) Fail("it sent a malformed stack");
  std::vector<FrameId> ids;
  CodeAddress frame;
  for (size_t i = 1; i < parts.size(); i += 3) {
    if (!parts[i].empty()) frame.module = parts[i];
    frame.offset = ParseInteger(parts[i + 1]).value_or(0);
    frame.script_function = parts[i + 2];
    ids.push_back(Intern(frame));
  }
  return Intern(parts[0], ids);
}

}  // namespace limpid
