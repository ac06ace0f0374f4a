#include "tools/agent/order.h"

#include "base/error.h"
#include "job/fields.h"

namespace limpid::tools {
namespace {

using namespace fields;

int Number(const std::string& part) { return static_cast<int>(ParseInteger(part).value_or(0)); }

}  // namespace

std::string Order::Encode() const {
  std::string line = "cmd=start";
  Add(line, "job",
      {host, Cat(job_size), Cat(first_number), Cat(is_debug), Cat(uses_valgrind),
       Cat(adds_valgrind), Cat(takes_input), Cat(patience), abi});
  Add(line, "binding",
      {binding.spread_over, binding.bind_to, Cat(binding.width), Cat(binding.reports)});
  Add(line, "valgrind", valgrind_options);
  for (const Program& program : programs) {
    Add(line, "command", program.command);
    Add(line, "variables", program.variables);
    Add(line, "directory", {program.directory});
  }
  for (const Rank& rank : ranks) Add(line, "rank", {Cat(rank.rank), Cat(rank.program)});
  return line;
}

Order Order::Decode(std::string_view text) {
  const PmiMessage message{std::string(text)};
  const Parts job = One(message, "job", 9);
  const Parts binding = One(message, "binding", 4);
  Order order{job[0],
              Number(job[1]),
              Number(job[2]),
              {},
              {},
              {binding[0], binding[1], Number(binding[2]), Number(binding[3]) != 0},
              Number(job[3]) != 0,
              Number(job[4]) != 0,
              Number(job[5]) != 0,
              One(message, "valgrind", 0),
              Number(job[6]) != 0,
              Number(job[7]),
              job[8]};
  const std::vector<Parts> variables = All(message, "variables", 0);
  const std::vector<Parts> directories = All(message, "directory", 1);
  const std::vector<Parts> commands = All(message, "command", 1);
  if (variables.size() != commands.size() || directories.size() != commands.size())
    Fail("an order to start ranks is incomplete");
  for (const Parts& command : commands) {
    const size_t index = order.programs.size();
    order.programs.push_back({command, variables[index], directories[index][0]});
  }
  for (const Parts& parts : All(message, "rank", 2)) {
    const Order::Rank rank{Number(parts[0]), Number(parts[1])};
    if (rank.rank < 0 || rank.rank >= order.job_size || rank.program < 0 ||
        rank.program >= std::ssize(commands))
      Fail("an order to start ranks names one that the job does not have");
    order.ranks.push_back(rank);
  }
  return order;
}

std::string Ending::Encode() const {
  std::string line = "cmd=end";
  Add(line, "how", {Cat(grace), Cat(gently), Cat(spared)});
  return line;
}

Ending Ending::Decode(std::string_view text) {
  const Parts how = One(PmiMessage(std::string(text)), "how", 3);
  return {ParseInteger(how[0]).value_or(0), Number(how[1]) != 0, Number(how[2])};
}

}  // namespace limpid::tools
