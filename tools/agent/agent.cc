#include "tools/agent/agent.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/build.h"
#include "base/clock.h"
#include "base/error.h"
#include "diag/crash.h"
#include "diag/trace_event.h"
#include "job/ip_address.h"
#include "tools/agent/stack_probe.h"

namespace limpid::tools {
namespace {

using Kind = Frame::Kind;

constexpr int64_t kGraceBeforeKill = 3 * kSecond;
constexpr int64_t kKillInterval = 200 * kMillisecond;
constexpr size_t kLargestBacklog = 1 << 20;  // Past it, ranks wait to write.

constexpr int kReadsOfLargestPipe = 17;  // A writer that lives on must not hold us there.

// What memchecker/preload/start_valgrind.cc sends. It is not open if none has come.
Descriptor ReceivePipe(Descriptor& socket, bool& is_named) {
  char flag = 0;
  iovec text{&flag, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{nullptr, 0, &text, 1, control.data(), control.size(), 0};
  const ssize_t length = recvmsg(socket.get(), &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (length == 0) socket.Close();
  if (length <= 0 || CMSG_FIRSTHDR(&message) == nullptr) return {};
  int pipe = -1;
  std::memcpy(&pipe, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof pipe);
  fcntl(pipe, F_SETFL, O_NONBLOCK);
  is_named = flag != 0;
  return Descriptor(pipe);
}

Descriptor CallBack(std::string_view addresses) {
  std::vector<IpAddress> theirs;
  for (const std::string_view item : Split(addresses, ',')) {
    const size_t colon = item.rfind(':');
    std::optional<IpAddress> address = IpAddress::Parse(item.substr(0, colon));
    if (!address) Fail("'", item, "' is no address");
    address->port = static_cast<uint16_t>(ParseInteger(item.substr(colon + 1)).value_or(0));
    theirs.push_back(*address);
  }
  const Parameters parameters;
  std::string failures;
  constexpr int kSeconds = 5;
  Descriptor socket = ConnectToAny(theirs, ChooseAddresses(parameters, true), kSeconds, failures);
  if (!socket.is_open()) Fail("cannot reach the launcher (", failures, ")");
  return socket;
}

}  // namespace

int RunAgent(std::span<const std::string_view> arguments) {
  if (arguments.empty()) {
    // Whatever else writes to standard output must not disturb the frames.
    Descriptor input(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
    Descriptor output(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return Agent(Link(std::move(input), std::move(output)), false).Run();
  }
  const char* secret = std::getenv(kCallSecret);
  if (arguments.size() != 2 || secret == nullptr)
    Fail("--agent is for mpiexec alone, and a call back needs ", kCallSecret);
  const Descriptor socket = CallBack(arguments[1]);
  Link link(Duplicate(socket), Duplicate(socket));
  link.SendLine(Cat(kCallWord, " ", arguments[0], " ", secret));
  return Agent(std::move(link), false).Run();
}

Agent::Agent(Link link, bool shares_input) : link_(std::move(link)), shares_input_(shares_input) {}

int Agent::Run() {
  link_.SendLine(Cat("\n", kGreeting, " ", kVersion));
  while (!ending_ || has_children_) {
    HandleEvents();
    if (ending_ && has_children_ && Now() >= deadline_) Escalate(std::exchange(*ending_, {}));
  }
  for (auto& [number, rank] : ranks_) Drain(rank);
  link_.Send(Kind::kDone, 0);
  // Closing first could cut off what a socket still carries.
  while (link_.is_open()) HandleEvents();
  return 0;
}

void Agent::HandleEvents() {
  link_.Flush();
  std::vector<pollfd> watched{link_.InputEvents(),
                              link_.OutputEvents(),
                              {subreaper_.signal_descriptor(), POLLIN, 0},
                              {pending_input_ ? input_.get() : -1, POLLOUT, 0}};
  const size_t first_stream = watched.size();
  std::vector<std::tuple<int, Descriptor*, Kind>> streams;
  const auto watch = [&](int number, Descriptor& stream, Kind kind) {
    if (!stream.is_open() || link_.backlog() > kLargestBacklog) return;
    watched.push_back({stream.get(), POLLIN, 0});
    streams.emplace_back(number, &stream, kind);
  };
  for (auto& [number, rank] : ranks_) {
    for (const auto& [stream, kind] : {std::pair(&rank.output, Kind::kOutput),
                                       {&rank.errors, Kind::kErrors},
                                       {&rank.pmi, Kind::kPmi},
                                       {&rank.valgrind, Kind::kXml}})
      watch(number, *stream, kind);
    for (auto& [name, pipe] : rank.xml) watch(number, pipe, Kind::kXml);
  }
  int64_t timeout = patience_ == 0 ? -1 : Silence::kTickMilliseconds;
  if (ending_ && has_children_)
    timeout =
        std::clamp<int64_t>((deadline_ - Now()) / kMillisecond + 1, 0, Silence::kTickMilliseconds);
  poll(watched.data(), watched.size(), static_cast<int>(timeout));

  for (size_t i = 0; i < streams.size(); ++i) {
    const auto [number, stream, kind] = streams[i];
    if (watched[first_stream + i].revents == 0) continue;
    if (kind == Kind::kXml) {
      ForwardXml(ranks_.at(number), 1);
    } else {
      Forward(number, *stream, kind);
    }
  }
  if (watched[0].revents != 0) ReadFromLauncher();
  if (pending_input_) WriteInput(*pending_input_);
  if (watched[2].revents != 0) HandleSignals();
  if (launcher_is_suspended_) silence_.Break();
  if (patience_ != 0 && link_.is_open() && silence_.Exceeds(patience_)) {
    link_.Close();
    End({});
  }
}

void Agent::HandleSignals() {
  while (const int signal = subreaper_.TakeSignal()) {
    // Beside the launcher, signals for the process group are the launcher's to act on.
    if (shares_input_ || (signal != SIGTERM && signal != SIGHUP && signal != SIGINT) || ending_)
      continue;
    link_.Send(Kind::kFailure, 128 + signal,
               Cat("the agent got ", SignalName(signal), ", perhaps from the scheduler"));
    End({0, true, -1});
  }
  Reap();
}

void Agent::ReadFromLauncher() {
  try {
    if (link_.Receive()) {
      silence_.Break();
      while (const std::optional<Frame> frame = link_.TakeFrame()) Obey(*frame);
      return;
    }
  } catch (const Failure& failure) {
    PrintDiagnostic(Cat("the agent cannot understand its launcher: ", failure.what(), "\n"));
  }
  link_.Close();
  End({});
}

void Agent::Obey(const Frame& frame) {
  launcher_is_suspended_ = frame.kind == Kind::kSuspend;
  if (frame.kind == Kind::kStart && !ending_) Start(Order::Decode(frame.text));
  if (frame.kind == Kind::kEnd) End(Ending::Decode(frame.text));
  if (frame.kind == Kind::kPing) link_.Send(Kind::kPong, frame.number, Cat(Now()));
  if (frame.kind == Kind::kSurvey) Survey();
  if (frame.kind == Kind::kInput) pending_input_ = frame.text;
  if (frame.kind == Kind::kPmi) {
    // A rank waits for its answer, so there is room. If it is gone, its exit tells the story.
    const auto rank = ranks_.find(static_cast<int>(frame.number));
    if (rank != ranks_.end())
      send(rank->second.pmi.get(), frame.text.data(), frame.text.size(),
           MSG_NOSIGNAL | MSG_DONTWAIT);
  }
  if (frame.kind != Kind::kSignal) return;
  for (const auto& [number, rank] : ranks_) {
    if (rank.pid != 0) kill(rank.pid, static_cast<int>(frame.number));
  }
}

void Agent::Start(const Order& order) {
  patience_ = order.patience;
  int number = order.first_number + order.ranks.at(0).rank;
  const auto refuse = [&](int status, std::string_view cause) {
    link_.Send(Kind::kFailure, status, Cat("rank ", number, " cannot start: ", cause));
  };
  try {
    std::map<std::pair<int, bool>, Command> commands;  // By program, and whether under Valgrind.
    for (const Order::Rank& rank : order.ranks) {
      number = order.first_number + rank.rank;
      const bool under_valgrind = order.PutsUnderValgrind(number);
      const auto [entry, is_new] = commands.try_emplace(
          {rank.program, under_valgrind}, order, order.programs.at(rank.program), under_valgrind);
      if (is_new && !entry->second.warning.empty())
        link_.Send(Kind::kNote, number, entry->second.warning);
    }
    number = order.first_number + order.ranks[0].rank;
    const Binder binder(order.binding, !order.ranks[0].cores.empty());
    const Descriptor shared_memory(memfd_create("limpid", MFD_CLOEXEC));
    if (!shared_memory.is_open()) FailWithErrno("create shared memory");
    for (const Order::Rank& rank : order.ranks) {
      number = order.first_number + rank.rank;
      if (order.binding.reports)
        link_.Send(Kind::kNote, number,
                   Cat("rank ", number, " on host ", order.host, " is bound to ",
                       binder.Describe(started_, rank.cores)));
      Descriptor input;
      ranks_.emplace(
          number, spawner_.Spawn(
                      commands.at({rank.program, order.PutsUnderValgrind(number)}),
                      {rank.rank, number, InputFor(order, rank.rank, input), shared_memory, binder,
                       started_++, rank.cores, static_cast<int>(&rank - order.ranks.data()),
                       static_cast<int>(order.ranks.size())}));
      has_children_ = true;
    }
  } catch (const CannotRun& refusal) {
    refuse(refusal.status, refusal.cause);
  } catch (const Failure& failure) {
    refuse(1, failure.what());
  }
}

int Agent::InputFor(const Order& order, int rank, Descriptor& owner) {
  if (rank != order.input_rank) return -1;
  if (shares_input_) return STDIN_FILENO;
  Connection pipe = Connection::ToChild();
  input_ = std::move(pipe.ours);
  owner = std::move(pipe.theirs);
  link_.Send(Kind::kTaken, 0);
  return owner.get();
}

void Agent::WriteInput(std::string& text) {
  const ssize_t written = text.empty() ? 0 : write(input_.get(), text.data(), text.size());
  if (written < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (written <= 0) input_.Close();
  if (written > 0 && !text.erase(0, written).empty()) return;
  if (written > 0) link_.Send(Kind::kTaken, 0);
  pending_input_.reset();
}

// Returns whether there may be more.
bool Agent::Forward(int number, Descriptor& stream, Kind kind, std::string_view prefix) {
  if (!stream.is_open()) return false;
  static std::array<char, 64 << 10> block;  // The stack may be small.
  const ssize_t length = kind == Kind::kPmi
                             ? recv(stream.get(), block.data(), block.size(), MSG_DONTWAIT)
                             : read(stream.get(), block.data(), block.size());
  if (length < 0 && (errno == EAGAIN || errno == EINTR)) return false;
  if (length <= 0) stream.Close();
  const std::string_view text(block.data(), std::max<ssize_t>(length, 0));
  if (link_.is_open()) link_.Send(kind, number, prefix.empty() ? text : Cat(prefix, text));
  return length > 0;
}

void Agent::ForwardXml(RankProcess& rank, int most_reads) {
  while (true) {
    bool is_named = false;
    Descriptor pipe = ReceivePipe(rank.valgrind, is_named);
    if (!pipe.is_open()) break;
    rank.xml[Cat(std::string(is_named ? 1 : 0, kNamedProcess), ++rank.xml_count)] = std::move(pipe);
  }
  for (auto& [name, pipe] : rank.xml) {
    for (int i = 0; i < most_reads && Forward(rank.number, pipe, Kind::kXml, name + " "); ++i) {
    }
  }
}

void Agent::Survey() {
  for (const auto& [number, rank] : ranks_) {
    if (rank.pid == 0) continue;
    if (const std::optional<std::string> stack = ProbeStack(rank.pid))
      link_.Send(Kind::kStack, number, *stack);
  }
}

void Agent::Drain(RankProcess& rank) {
  ForwardXml(rank, kReadsOfLargestPipe);
  if (rank.xml_count != 0) link_.Send(Kind::kXml, rank.number);
  for (const auto& [stream, kind] : {std::pair(&rank.output, Kind::kOutput),
                                     {&rank.errors, Kind::kErrors},
                                     {&rank.pmi, Kind::kPmi}}) {
    for (int i = 0; i < kReadsOfLargestPipe && Forward(rank.number, *stream, kind); ++i) {
    }
  }
}

void Agent::ForwardTrace(RankProcess& rank) {
  constexpr size_t kBatch = 64 << 10;
  std::string events;
  const int64_t dropped = TraceRing::Read(rank.trace, [&](const TraceEvent& event) {
    events.append(reinterpret_cast<const char*>(&event), sizeof event);
    if (events.size() >= kBatch) link_.Send(Kind::kTrace, rank.number, std::exchange(events, {}));
  });
  link_.Send(Kind::kTrace, rank.number, events);
  link_.Send(Kind::kDropped, rank.number, Cat(dropped));
  rank.trace.Close();
}

void Agent::Reap() {
  int wait_status = 0;
  pid_t pid = 0;
  while ((pid = waitpid(-1, &wait_status, WNOHANG)) > 0) {
    if (WIFSTOPPED(wait_status)) {  // Too late for ProbeStack.
      ptrace(PTRACE_DETACH, pid, nullptr, wait_status >> 16 == 0 ? WSTOPSIG(wait_status) : 0);
      continue;
    }
    const auto found =
        std::ranges::find(ranks_, pid, [](const auto& entry) { return entry.second.pid; });
    if (found == ranks_.end()) continue;
    RankProcess& rank = found->second;
    rank.pid = 0;
    Drain(rank);

    if (rank.trace.is_open()) ForwardTrace(rank);
    link_.Send(Kind::kExit, rank.number, Cat(wait_status));
    if (!rank.output.is_open() && !rank.errors.is_open()) ranks_.erase(found);
  }
  has_children_ = pid == 0;
}

void Agent::End(const Ending& ending) {
  if (ending_ && deadline_ < Now() + ending.grace) return;
  ending_ = ending;
  deadline_ = Now() + ending.grace;
}

void Agent::Escalate(const Ending& how) {
  const pid_t spared = ranks_.contains(how.spared) ? ranks_.at(how.spared).pid : 0;
  for (const pid_t pid : Descendants()) {
    if (pid != spared) kill(pid, how.gently ? SIGTERM : SIGKILL);
  }
  deadline_ = Now() + (how.gently || spared != 0 ? kGraceBeforeKill : kKillInterval);
}

}  // namespace limpid::tools
