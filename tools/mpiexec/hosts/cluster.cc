#include "tools/mpiexec/hosts/cluster.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/build.h"
#include "base/clock.h"
#include "base/error.h"
#include "diag/crash.h"

namespace limpid::tools {
namespace {

using Kind = Frame::Kind;

constexpr size_t kMostWords = 8 << 10;
constexpr int64_t kDriftBetweenPings = 5 * kMillisecond;

std::string DescribeExit(int wait_status) {
  return WIFSIGNALED(wait_status) ? "was killed by " + SignalName(WTERMSIG(wait_status))
                                  : Cat("exited with status ", WEXITSTATUS(wait_status));
}

}  // namespace

Cluster::Cluster(AgentStarter starter, int64_t patience, Listener& listener)
    : starter_(std::move(starter)), patience_(patience), listener_(listener) {}

int Cluster::AgentOn(const std::string& host) {
  if (const auto known = agents_by_host_.find(host); known != agents_by_host_.end())
    return known->second;
  const auto agent = static_cast<int>(agents_.size());
  Member& member = agents_.emplace_back(Member{host, starter_.Start(host, agent)});
  if (member.started.is_beside) member.clock = ClockOffset{};
  has_distant_agents_ = has_distant_agents_ || !member.started.is_beside;
  return agents_by_host_[host] = agent;
}

void Cluster::Start(int agent, Order order) {
  order.host = agents_[agent].host;
  order.patience = agents_[agent].started.is_beside ? 0 : patience_;
  Send(agent, Kind::kStart, 0, order.Encode());
}

void Cluster::Send(int agent, Kind kind, int64_t number, std::string_view text) {
  Member& member = agents_[agent];
  if (member.state == Member::State::kStarting)
    member.held.push_back({kind, number, std::string(text)});
  if (member.state == Member::State::kRunning) member.started.link.Send(kind, number, text);
}

void Cluster::SendToAll(Kind kind, int64_t number, std::string_view text) {
  for (int agent = 0; agent < std::ssize(agents_); ++agent) {
    Send(agent, kind, number, text);
    agents_[agent].started.link.Flush();
  }
}

void Cluster::End(const Ending& ending) {
  for (Member& member : agents_) {
    if (member.state != Member::State::kStarting) continue;
    member.state = Member::State::kOver;
    member.started.link.Close();
    if (!member.wait_status) kill(member.started.process, SIGTERM);
  }
  SendToAll(Kind::kEnd, 0, ending.Encode());
}

bool Cluster::is_over() const {
  return std::ranges::count(agents_, Member::State::kOver, &Member::state) == std::ssize(agents_);
}

void Cluster::KeepAlive() {
  const bool is_due =
      has_distant_agents_ && Now() - last_ping_ > std::min(patience_ * kSecond / 4, 5 * kSecond);
  if (is_due) last_ping_ = Now();
  for (Member& member : agents_) {
    if (is_due && member.state == Member::State::kRunning && !member.started.is_beside)
      member.started.link.Send(Kind::kPing, Now());
    member.started.link.Flush();
  }
}

bool Cluster::Wait(std::span<pollfd> others, int milliseconds) {
  KeepAlive();
  std::vector<pollfd> watched(others.begin(), others.end());
  const auto count = static_cast<int>(agents_.size());  // A spawn may add some on the way.
  for (const Member& member : agents_) {
    const Link& link = member.started.link;
    watched.insert(
        watched.end(),
        {link.InputEvents(), link.OutputEvents(), {member.started.shell_words.get(), POLLIN, 0}});
  }
  std::ranges::copy(starter_.CallEvents(), std::back_inserter(watched));
  if (has_distant_agents_ && (milliseconds < 0 || milliseconds > Silence::kTickMilliseconds))
    milliseconds = Silence::kTickMilliseconds;
  const bool has_events = poll(watched.data(), watched.size(), milliseconds) != 0;
  std::copy_n(watched.begin(), others.size(), others.begin());

  for (auto& [agent, link] : starter_.TakeCalls()) {
    if (agent < 0 || agent >= count || agents_[agent].state != Member::State::kStarting ||
        agents_[agent].started.link.is_open())
      continue;
    agents_[agent].started.link = std::move(link);
    TakeMessages(agent);
  }
  for (int agent = 0; agent < count; ++agent) {
    const pollfd* events = &watched[others.size() + size_t{3} * agent];
    if (events[2].revents != 0) ReadWords(agents_[agent]);
    if (events[0].revents != 0 && agents_[agent].started.link.is_open()) Read(agent);
    Check(agent);
  }
  return has_events;
}

void Cluster::Read(int agent) {
  Member& member = agents_[agent];
  member.has_hung_up = !member.started.link.Receive();
  if (member.has_hung_up || member.state == Member::State::kRunning) member.silence.Break();
  TakeMessages(agent);
  if (member.has_hung_up) member.started.link.Close();
}

void Cluster::TakeMessages(int agent) {
  Member& member = agents_[agent];
  Link& link = member.started.link;
  try {
    // A login script may print before the agent does.
    for (std::optional<std::string> line;
         member.state == Member::State::kStarting && (line = link.TakeLine());) {
      if (line->starts_with(Cat(kGreeting, " "))) {
        Greet(agent, Trim(std::string_view(*line).substr(kGreeting.size())));
      } else if (member.words.size() < kMostWords) {
        member.words += *line + "\n";
      }
    }
    for (std::optional<Frame> frame;
         member.state == Member::State::kRunning && (frame = link.TakeFrame());) {
      if (frame->kind == Kind::kPong) {
        const int64_t theirs = ParseInteger(frame->text).value_or(0);
        member.clock = {frame->number - theirs - kDriftBetweenPings,
                        Now() - theirs + kDriftBetweenPings};
      } else if (frame->kind == Kind::kDone) {
        member.state = Member::State::kOver;
        link.Close();
        for (const std::string_view line : Split(member.words, '\n'))
          listener_.OnShellWords(Cat(member.host, ": ", line));
      } else {
        listener_.OnFrame(agent, *frame);
      }
    }
  } catch (const Failure& failure) {
    Lose(agent, Cat("has an agent that cannot be understood: ", failure.what(),
                    "; nothing else may write to its remote shell"));
  }
}

void Cluster::Greet(int agent, std::string_view version) {
  Member& member = agents_[agent];
  if (version != kVersion) {
    Lose(agent, Cat("has Limpid ", version, ", but this mpiexec is Limpid ", kVersion,
                    "; install the same there, or name it with --prefix"));
    return;
  }
  member.state = Member::State::kRunning;
  member.silence.Break();
  if (!member.started.is_beside) Send(agent, Kind::kPing, Now());
  for (const Frame& frame : std::exchange(member.held, {}))
    Send(agent, frame.kind, frame.number, frame.text);
}

void Cluster::ReadWords(Member& member) {
  std::array<char, kMostWords> block{};
  const ssize_t length = read(member.started.shell_words.get(), block.data(), block.size());
  if (length == 0) member.started.shell_words.Close();
  if (length > 0) member.words.append(block.data(), length);
  if (member.words.size() > 2 * kMostWords)
    member.words.erase(kMostWords, member.words.size() - 2 * kMostWords);
}

void Cluster::OnChildExit(pid_t process, int wait_status) {
  for (int agent = 0; agent < std::ssize(agents_); ++agent) {
    if (agents_[agent].started.process != process) continue;
    agents_[agent].wait_status = wait_status;
    Check(agent);
  }
}

void Cluster::Check(int agent) {
  Member& member = agents_[agent];
  if (member.state == Member::State::kOver) return;
  const std::string& shell = member.started.shell;
  const bool has_reported = member.state == Member::State::kRunning;
  if (member.wait_status && !member.started.link.is_open()) {
    const std::string end =
        Cat(shell.empty() ? "its agent" : shell, " ", DescribeExit(*member.wait_status));
    Lose(agent,
         has_reported || shell.empty()
             ? Cat("was lost: ", end, "; check the host, its network and the scheduler's limits")
             : Cat("started no agent: ", end,
                   "; it needs a login without questions, and Limpid at the same path or at "
                   "--prefix"));
  } else if (!member.started.is_beside &&
             member.silence.Exceeds(member.has_hung_up ? 1 : patience_)) {
    if (member.has_hung_up) {
      Lose(agent,
           "was lost: its agent hung up; check the host, its network and the scheduler's limits");
    } else {
      Lose(agent, Cat(has_reported ? "is cut off: its agent has been silent for "
                                   : Cat("has an agent that ", shell, " did not bring up in "),
                      patience_, " s; check the host and its network, or raise network_timeout"));
    }
  }
}

void Cluster::Lose(int agent, const std::string& what) {
  Member& member = agents_[agent];
  member.state = Member::State::kOver;
  member.started.link.Close();
  if (member.started.shell_words.is_open()) ReadWords(member);
  if (!member.wait_status) kill(member.started.process, SIGTERM);
  std::string message = Cat("host ", member.host, " ", what);
  for (const std::string_view line : Split(member.words, '\n'))
    message += Cat("\n  ", member.started.shell, ": ", line);
  listener_.OnLoss(agent, message);
}

}  // namespace limpid::tools
