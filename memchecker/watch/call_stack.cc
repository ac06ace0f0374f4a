#include "memchecker/watch/call_stack.h"

#include <unordered_map>
#include <utility>

#include "memchecker/watch/core.h"

namespace limpid::watch {
namespace {

struct Instructions {
  std::vector<uintptr_t> addresses;
  std::unordered_map<uintptr_t, uint32_t> numbers;
};

// A tree, in which each node is a call from its parent.
struct Calls {
  std::vector<Site> nodes{{0, 0}};
  std::unordered_map<uint64_t, uint32_t> children;
};

uint32_t Child(uint32_t parent, uintptr_t return_address) {
  const uint32_t instruction = NumberOfInstruction(return_address - 1);
  auto& [nodes, children] = The<Calls>();
  uint32_t& child = children[uint64_t{parent} << 32 | instruction];
  for (uint32_t node = parent; child == 0 && node != 0; node = nodes[node].callers) {
    if (nodes[node].instruction == instruction) child = node;  // A recursion.
  }
  if (child == 0) {
    child = nodes.size();
    nodes.push_back({parent, instruction});
  }
  return child;
}

}  // namespace

uintptr_t CallStack::TakeLowest() { return std::exchange(lowest_, SlotOf(0)); }

uint32_t CallStack::NameCallers() {
  size_t known = frames_.size();
  while (known != 0 && frames_[known - 1].callers == 0) --known;
  uint32_t callers = known == 0 ? 0 : frames_[known - 1].callers;
  for (Frame& frame : std::span(frames_).subspan(known))
    callers = frame.callers = Child(callers, frame.return_address);
  return callers;
}

uint32_t NumberOfInstruction(uintptr_t address) {
  auto& [addresses, numbers] = The<Instructions>();
  const auto [entry, is_new] = numbers.try_emplace(address, addresses.size());
  if (is_new) addresses.push_back(address);
  return entry->second;
}

size_t ReadFrames(Site site, std::span<uintptr_t> addresses) {
  const std::vector<uintptr_t>& instructions = The<Instructions>().addresses;
  const std::vector<Site>& nodes = The<Calls>().nodes;
  size_t count = 0;
  while (count < addresses.size() && site.instruction < instructions.size() &&
         site.callers < nodes.size()) {
    addresses[count++] = instructions[site.instruction];
    if (site.callers == 0) break;
    site = nodes[site.callers];
  }
  return count;
}

}  // namespace limpid::watch
