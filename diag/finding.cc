#include "diag/finding.h"

#include "job/fields.h"

// Each field is a list of escaped parts, separated by commas.
namespace limpid {
namespace {

using namespace fields;

int64_t Number(const std::string& part) { return ParseInteger(part).value_or(0); }
int Rank(const std::string& part) { return static_cast<int>(Number(part)); }

Parts WithSite(const Site& site, const std::string& first, const std::string& second) {
  return {Cat(site.rank), site.call, site.code.module, Cat(site.code.offset), first, second};
}

Site SiteIn(const Parts& parts) {
  return {Rank(parts[0]), parts[1], {parts[2], static_cast<uint64_t>(Number(parts[3]))}};
}

std::vector<WaitState::Lock> Locks(const PmiMessage& message, std::string_view name) {
  std::vector<WaitState::Lock> locks;
  for (const Parts& parts : All(message, name, 2))
    locks.push_back({parts[0], Number(parts[1]) != 0});
  return locks;
}

}  // namespace

std::string Finding::Encode(int64_t repeats) const {
  std::string line = Cat("cmd=", kCommand, " repeats=", repeats);
  Add(line, "about", {kind, summary, advice, Cat(static_cast<int>(severity))});
  for (const Step& step : steps) Add(line, "step", WithSite(step.site, step.role, step.detail));
  return line;
}

Finding Finding::Decode(const PmiMessage& message) {
  const Parts about = One(message, "about", 4);
  Finding finding{about[0], about[1], {}, about[2], static_cast<Severity>(Number(about[3]))};
  for (const Parts& step : All(message, "step", 6))
    finding.steps.push_back({step[4], SiteIn(step), step[5]});
  return finding;
}

std::string WaitState::Encode() const {
  std::string line = Cat("cmd=", kCommand, " observed=", observed);
  Add(line, "about", WithSite(site, purpose, Cat(began)));
  for (const std::vector<int>& need : needs) {
    Parts ranks;
    for (const int rank : need) ranks.push_back(Cat(rank));
    Add(line, "need", ranks);
  }
  for (const Lock& lock : wanted_locks) Add(line, "wants", {lock.name, Cat(lock.exclusive)});
  for (const Lock& lock : held_locks) Add(line, "holds", {lock.name, Cat(lock.exclusive)});
  for (const Traffic& t : traffic)
    Add(line, "traffic", {Cat(t.peer), Cat(t.sent), Cat(t.received)});
  Add(line, "queues", queues);
  return line;
}

WaitState WaitState::Decode(const PmiMessage& message) {
  const Parts about = One(message, "about", 6);
  WaitState state;
  state.site = SiteIn(about);
  state.purpose = about[4];
  state.began = Number(about[5]);
  state.observed = message.Number("observed").value_or(0);
  for (const Parts& need : All(message, "need", 1)) {
    std::vector<int>& ranks = state.needs.emplace_back();
    for (const std::string& rank : need) ranks.push_back(Rank(rank));
  }
  state.wanted_locks = Locks(message, "wants");
  state.held_locks = Locks(message, "holds");
  for (const Parts& t : All(message, "traffic", 3))
    state.traffic.push_back({Rank(t[0]), Number(t[1]), Number(t[2])});
  state.queues = One(message, "queues", 0);
  return state;
}

}  // namespace limpid
