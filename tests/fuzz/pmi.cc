// What the ranks say to the launcher, and what launchers say to ranks and agents. The first letter
// chooses among them.

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "diag/finding.h"
#include "diag/stack_depot.h"
#include "job/process_mapping.h"
#include "job/spawn_request.h"
#include "tests/fuzz/target.h"
#include "tools/agent/link.h"
#include "tools/agent/order.h"
#include "tools/mpiexec/checking/wait_graph.h"
#include "tools/mpiexec/ranks/pmi_server.h"

namespace limpid::fuzz {
namespace {

// Two ranks take turns with the lines.
void Serve(std::string_view input) {
  tools::WaitGraph waits;
  const auto extension = [&](int rank, const PmiMessage& message) -> std::optional<std::string> {
    if (message.command() == WaitState::kCommand) {
      waits.Update(rank, WaitState::Decode(message));
      waits.FindDeadlock();
    } else if (message.command() == Finding::kCommand) {
      Finding::Decode(message);
    } else if (message.command() == SpawnRequest::kCommand) {
      SpawnRequest::Decode(message);
    } else {
      return std::nullopt;
    }
    return "";
  };
  tools::PmiServer server(extension, [](int /*rank*/, std::string_view line) {
    Require(line.starts_with("cmd=") && line.find('\n') == line.size() - 1, "an answer is a line");
  });
  const std::array places{0, 1};
  server.AddJob(places, places, 2, false);
  for (int rank = 0; !input.empty(); rank = 1 - rank) {
    const size_t length = std::min(input.find('\n'), input.size() - 1) + 1;
    server.Receive(rank, input.substr(0, length));
    input.remove_prefix(length);
  }
}

void FollowOrders(std::string_view input) {
  const InputFile file(input);
  tools::Link link(Descriptor(open(file.path().c_str(), O_RDONLY | O_CLOEXEC)), {});
  link.Receive();
  while (const std::optional<tools::Frame> frame = link.TakeFrame()) {
    if (frame->kind != tools::Frame::Kind::kStart) {
      tools::Ending::Decode(frame->text);
      continue;
    }
    const tools::Order order = tools::Order::Decode(frame->text);
    for (const tools::Order::Rank& one : order.ranks) {
      Require(one.rank >= 0 && one.rank < order.job_size && one.program >= 0 &&
                  one.program < std::ssize(order.programs),
              "an order names only its own ranks and programs");
    }
  }
}

std::string Framed(tools::Frame::Kind kind, const std::string& text) {
  return Cat(std::string(1, static_cast<char>(kind)), " 0 ", text.size(), "\n", text, "\n");
}

}  // namespace

std::vector<std::string> Examples() {
  const auto twice = [](const std::string& line) { return Cat(line, "\n", line, "\n"); };
  const std::array<CodeAddress, 2> frames{{{"app", 4096}, {"app.py", 7, "solve"}}};
  const Site site{1, StackDepot::Get().Intern("MPI_Recv", frames)};
  WaitState wait;
  wait.stack = site.stack;
  wait.purpose = "for rank 1";
  wait.requests = {site.stack};
  wait.other_threads = {{site.stack, "for rank 0"}};
  wait.needs = {{0, 1}};
  wait.wanted_locks = {{"w", true}};
  wait.held_locks = {{"w", false}};
  wait.traffic = {{1, 3, 3}};
  tools::Order order;
  order.job_size = 2;
  order.programs = {{{"app", "an argument"}, {"A=1"}, "/"}};
  order.ranks = {{0, 0}, {1, 0}};
  return {Cat("r", twice("cmd=init pmi_version=1"), "cmd=get_maxes\ncmd=get_my_kvsname\n",
              "cmd=put key=a value=b\ncmd=get key=a\ncmd=get_appnum\ncmd=get_universe_size\n",
              twice("cmd=barrier_in"), "cmd=finalize\ncmd=abort exitcode=3\ncmd=resume\n"),
          Cat("rcmd=publish_name service=s port=p\ncmd=lookup_name service=s\n",
              "cmd=unpublish_name service=s\n"),
          Cat("r", twice(wait.Encode()), "cmd=finding repeats=2",
              Finding{Kind::kAbort, "a summary", {{"at", site}}, "a doubt"}.Encode(), "\n",
              SpawnRequest{{{2, "/", "a:2", {"/app"}, {"A=1"}}}}.Encode(), "\n"),
          Cat("a", Framed(tools::Frame::Kind::kStart, order.Encode()),
              Framed(tools::Frame::Kind::kEnd, tools::Ending().Encode())),
          "m(vector,(0,2,4),(2,1,3))"};
}

void Decode(std::string_view input) {
  constexpr int kRanks = 100;
  if (input.starts_with('r')) Serve(input.substr(1));
  if (input.starts_with('a')) FollowOrders(input.substr(1));
  if (!input.starts_with('m')) return;
  const std::vector<int> hosts = process_mapping::Decode(input.substr(1), kRanks);
  if (hosts.empty()) Fail("the mapping is malformed");
  Require(std::ssize(hosts) == kRanks && std::ranges::min(hosts) >= 0, "each rank has a host");
}

}  // namespace limpid::fuzz
