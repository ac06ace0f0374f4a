#include "job/spawn_request.h"

#include <climits>

#include "base/error.h"
#include "job/fields.h"

namespace limpid {

std::string SpawnRequest::Encode() const {
  std::string line = Cat("cmd=", kCommand);
  for (const Program& program : programs) {
    fields::Add(line, "where", {Cat(program.ranks), program.directory, program.hosts});
    fields::Add(line, "command", program.command);
    fields::Add(line, "exports", program.exports);
  }
  return line;
}

SpawnRequest SpawnRequest::Decode(const PmiMessage& message) {
  const auto places = fields::All(message, "where", 3);
  const auto commands = fields::All(message, "command", 1);
  const auto exports = fields::All(message, "exports", 0);
  if (places.empty() || commands.size() != places.size() || exports.size() != places.size())
    Fail("a request to spawn is incomplete");
  SpawnRequest request;
  for (size_t i = 0; i < places.size(); ++i) {
    const int64_t ranks = ParseInteger(places[i][0]).value_or(0);
    if (ranks < 1 || ranks > INT_MAX) Fail("a request to spawn asks for ", places[i][0], " ranks");
    request.programs.push_back(
        {static_cast<int>(ranks), places[i][1], places[i][2], commands[i], exports[i]});
  }
  return request;
}

}  // namespace limpid
