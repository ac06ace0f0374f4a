#include "diag/dependence.h"

#include <map>

#include "base/error.h"
#include "diag/stack_depot.h"

namespace limpid {

using namespace fields;

std::string Dependence::Encode(const std::vector<Dependence>& all) {
  std::string line = Cat("cmd=", kCommand);
  std::map<StackId, size_t> numbers;
  for (const auto& [before, after, cause, stack] : all) {
    const auto [number, is_new] = numbers.try_emplace(stack, numbers.size());
    if (is_new) Add(line, "stack", StackDepot::Get().Encode(stack));
    line += Cat(" edge=", before.rank, ",", before.position, ",", after.rank, ",", after.position,
                ",", static_cast<int>(cause), ",", number->second, ",");
  }
  return line;
}

std::vector<Dependence> Dependence::Decode(const PmiMessage& message) {
  std::vector<StackId> stacks;
  for (const Parts& stack : All(message, "stack", 1))
    stacks.push_back(StackDepot::Get().Decode(stack));
  std::vector<Dependence> all;
  for (const Parts& edge : All(message, "edge", 6)) {
    const auto number = [&](size_t index) { return static_cast<uint64_t>(Number(edge[index])); };
    if (number(4) > static_cast<uint64_t>(Cause::kCollective) || number(5) >= stacks.size())
      Fail("it sent a malformed dependence");
    all.push_back({{SmallNumber(edge[0]), number(1)},
                   {SmallNumber(edge[2]), number(3)},
                   static_cast<Cause>(number(4)),
                   stacks[number(5)]});
  }
  return all;
}

}  // namespace limpid
