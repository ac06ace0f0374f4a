#include "diag/wait_state.h"

#include "diag/stack_depot.h"

namespace limpid {
namespace {

using namespace fields;

std::vector<WaitState::Lock> Locks(const PmiMessage& message, std::string_view name) {
  std::vector<WaitState::Lock> locks;
  for (const Parts& parts : All(message, name, 2)) locks.push_back({parts[0], parts[1] == "1"});
  return locks;
}

}  // namespace

std::string WaitState::Encode() const {
  std::string line = Cat("cmd=", kCommand);
  Add(line, "about", {purpose, Cat(began), Cat(observed), Cat(is_polling), Cat(is_steered)});
  Add(line, "stack", StackDepot::Get().Encode(stack));
  for (const StackId posted : requests) Add(line, "request", StackDepot::Get().Encode(posted));
  for (const Thread& thread : other_threads) {
    Parts parts = StackDepot::Get().Encode(thread.stack);
    parts.insert(parts.begin(), thread.purpose);
    Add(line, "thread", parts);
  }
  for (const std::vector<int>& need : needs) {
    Parts ranks;
    for (const int rank : need) ranks.push_back(Cat(rank));
    Add(line, "need", ranks);
  }
  for (const Lock& lock : wanted_locks) Add(line, "wants", {lock.name, Cat(lock.exclusive)});
  for (const Lock& lock : held_locks) Add(line, "holds", {lock.name, Cat(lock.exclusive)});
  for (const Traffic& t : traffic)
    Add(line, "traffic", {Cat(t.peer), Cat(t.sent), Cat(t.received)});
  Add(line, "posted", posted_receives);
  Add(line, "unreceived", unreceived_messages);
  return line;
}

WaitState WaitState::Decode(const PmiMessage& message) {
  const Parts about = One(message, "about", 5);
  WaitState state;
  state.stack = StackDepot::Get().Decode(One(message, "stack", 1));
  state.purpose = about[0];
  state.began = Number(about[1]);
  state.observed = Number(about[2]);
  state.is_polling = about[3] == "1";
  state.is_steered = about[4] == "1";
  for (const Parts& posted : All(message, "request", 1))
    state.requests.push_back(StackDepot::Get().Decode(posted));
  for (const Parts& thread : All(message, "thread", 2))
    state.other_threads.push_back(
        {StackDepot::Get().Decode(std::span(thread).subspan(1)), thread[0]});
  for (const Parts& need : All(message, "need", 1)) {
    std::vector<int>& ranks = state.needs.emplace_back();
    for (const std::string& rank : need) ranks.push_back(SmallNumber(rank));
  }
  state.wanted_locks = Locks(message, "wants");
  state.held_locks = Locks(message, "holds");
  for (const Parts& t : All(message, "traffic", 3))
    state.traffic.push_back({SmallNumber(t[0]), Number(t[1]), Number(t[2])});
  state.posted_receives = One(message, "posted", 0);
  state.unreceived_messages = One(message, "unreceived", 0);
  return state;
}

}  // namespace limpid
