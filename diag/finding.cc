#include "diag/finding.h"

#include "base/error.h"
#include "diag/stack_depot.h"

namespace limpid {

using namespace fields;

Site Site::Decode(std::span<const std::string> parts) {
  return {SmallNumber(parts[0]), StackDepot::Get().Decode(parts.subspan(1))};
}

void Site::AppendTo(Parts& parts) const {
  parts.push_back(Cat(rank));
  for (std::string& part : StackDepot::Get().Encode(stack)) parts.push_back(std::move(part));
}

std::string Finding::Encode() const {
  std::string line;
  Add(line, "about", {std::string(SpecOf(kind).name), summary, doubt, Cat(is_fatal)});
  for (const Step& step : steps) {
    Parts parts{step.role, step.detail, Cat(step.is_aside)};
    step.site.AppendTo(parts);
    Add(line, "step", parts);
  }
  return line;
}

Finding Finding::Decode(const PmiMessage& message) {
  const Parts about = One(message, "about", 4);
  const KindSpec* kind = FindKind(about[0]);
  if (kind == nullptr) Fail("it sent a finding of the unknown kind '", about[0], "'");
  Finding finding{kind->id, about[1], {}, about[2], about[3] == "1"};
  for (const Parts& step : All(message, "step", 5))
    finding.steps.push_back(
        {step[0], Site::Decode(std::span(step).subspan(3)), step[1], step[2] == "1"});
  return finding;
}

std::string Finding::Identity() const {
  std::string identity = Cat(static_cast<int>(kind), doubt.empty() ? "" : "?");
  for (const Step& step : steps) identity += Cat(" ", step.site.rank, " ", step.site.stack);
  return identity;
}

std::string ErrorNote::Encode() const {
  std::string line = Cat("cmd=", kCommand, " type=", static_cast<int>(type), " number=", number);
  Add(line, "script", script);
  return line + finding.Encode();
}

ErrorNote ErrorNote::Decode(const PmiMessage& message) {
  return {static_cast<Type>(message.Number("type").value_or(0)), Finding::Decode(message),
          message.Number("number").value_or(0), One(message, "script", 0)};
}

}  // namespace limpid
