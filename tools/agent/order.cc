#include "tools/agent/order.h"

#include <algorithm>

#include "base/error.h"
#include "job/fields.h"

namespace limpid::tools {
using namespace fields;

std::string Order::Encode() const {
  std::string line = "cmd=start";
  Add(line, "job",
      {host, Cat(job_size), Cat(first_number), Cat(is_debug), Cat(uses_valgrind),
       Cat(adds_valgrind), Cat(input_rank), Cat(patience), abi, Cat(seeks_races), Cat(is_spawned)});
  Add(line, "binding",
      {binding.spread_over, binding.bind_to, Cat(binding.width), Cat(binding.reports),
       Cat(binding.in_a_row), binding.within});
  Add(line, "processors", binding.processors);
  Add(line, "valgrind", valgrind_options);
  for (const int number : memcheck_ranks) Add(line, "memcheck", {Cat(number)});
  for (const Program& program : programs) {
    Add(line, "command", program.command);
    Add(line, "variables", program.variables);
    Add(line, "directory", {program.directory});
  }
  for (const Rank& rank : ranks) Add(line, "rank", {Cat(rank.rank), Cat(rank.program), rank.cores});
  return line;
}

Order Order::Decode(std::string_view text) {
  const PmiMessage message{std::string(text)};
  const Parts job = One(message, "job", 11);
  const Parts binding = One(message, "binding", 6);
  Order order{job[0],
              SmallNumber(job[1]),
              SmallNumber(job[2]),
              {},
              {},
              {binding[0], binding[1], SmallNumber(binding[2]), SmallNumber(binding[3]) != 0,
               std::max(1, SmallNumber(binding[4])), binding[5], One(message, "processors", 0)},
              SmallNumber(job[3]) != 0,
              SmallNumber(job[4]) != 0,
              SmallNumber(job[5]) != 0,
              One(message, "valgrind", 0),
              SmallNumber(job[6]),
              SmallNumber(job[7]),
              job[8]};
  order.is_spawned = SmallNumber(job[10]) != 0;
  order.seeks_races = SmallNumber(job[9]) != 0;
  for (const Parts& parts : All(message, "memcheck", 1))
    order.memcheck_ranks.push_back(SmallNumber(parts[0]));
  const std::vector<Parts> variables = All(message, "variables", 0);
  const std::vector<Parts> directories = All(message, "directory", 1);
  const std::vector<Parts> commands = All(message, "command", 1);
  if (variables.size() != commands.size() || directories.size() != commands.size())
    Fail("an order to start ranks is incomplete");
  for (const Parts& command : commands) {
    const size_t index = order.programs.size();
    order.programs.push_back({command, variables[index], directories[index][0]});
  }
  for (const Parts& parts : All(message, "rank", 3)) {
    const Order::Rank rank{SmallNumber(parts[0]), SmallNumber(parts[1]), parts[2]};
    if (rank.rank < 0 || rank.rank >= order.job_size || rank.program < 0 ||
        rank.program >= std::ssize(commands))
      Fail("an order to start ranks names one that the job does not have");
    order.ranks.push_back(rank);
  }
  return order;
}

bool Order::PutsUnderValgrind(int number) const {
  return adds_valgrind &&
         (memcheck_ranks.empty() || std::ranges::binary_search(memcheck_ranks, number));
}

std::string Ending::Encode() const {
  std::string line = "cmd=end";
  Add(line, "how", {Cat(grace), Cat(gently), Cat(spared)});
  return line;
}

Ending Ending::Decode(std::string_view text) {
  const Parts how = One(PmiMessage(std::string(text)), "how", 3);
  return {ParseInteger(how[0]).value_or(0), SmallNumber(how[1]) != 0, SmallNumber(how[2])};
}

}  // namespace limpid::tools
