#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "tools/agent/order.h"
#include "tools/mpiexec/hosts/starter.h"

namespace limpid::tools {

// The job's agents: it starts them, talks to them, and notices when one is lost.
class Cluster {
 public:
  class Listener {
   public:
    virtual void OnFrame(int agent, const Frame& frame) = 0;
    // The agent will send nothing more.
    virtual void OnLoss(int agent, const std::string& message) = 0;
    // A line that a remote shell printed, when all went well.
    virtual void OnShellWords(const std::string& line) = 0;

   protected:
    ~Listener() = default;
  };

  // Bounds on what must be added to a time of an agent's host to give the launcher's.
  struct ClockOffset {
    int64_t least = 0;
    int64_t most = 0;
  };

  Cluster(AgentStarter starter, int64_t patience, Listener& listener);

  // Starts one if the host has none yet.
  int AgentOn(const std::string& host);
  const std::string& HostOf(int agent) const { return agents_[agent].host; }
  std::optional<ClockOffset> ClockOf(int agent) const { return agents_[agent].clock; }

  void Start(int agent, Order order);
  void Send(int agent, Frame::Kind kind, int64_t number, std::string_view text = {});
  void SendToAll(Frame::Kind kind, int64_t number, std::string_view text = {});
  // Agents that have not reported yet are given up.
  void End(const Ending& ending);
  bool is_over() const;

  // Waits for up to `milliseconds`, or for ever if that is negative, and handles what happens.
  // Returns whether anything did. `others` get their events.
  bool Wait(std::span<pollfd> others, int milliseconds);
  // For long stays elsewhere. It calls no listener.
  void KeepAlive();
  void OnChildExit(pid_t process, int wait_status);
  bool has_distant_agents() const { return has_distant_agents_; }

 private:
  struct Member {
    enum class State : uint8_t { kStarting, kRunning, kOver };

    std::string host;
    StartedAgent started;
    State state = State::kStarting;
    std::vector<Frame> held = {};  // Until it has reported.
    std::string words = {};        // Of its remote shell.
    std::optional<int> wait_status = {};
    bool has_hung_up = false;
    Silence silence = {};
    std::optional<ClockOffset> clock = {};
  };

  void Read(int agent);
  void TakeMessages(int agent);
  void Greet(int agent, std::string_view version);
  static void ReadWords(Member& member);
  void Check(int agent);
  void Lose(int agent, const std::string& what);

  AgentStarter starter_;
  const int64_t patience_;
  Listener& listener_;
  std::deque<Member> agents_;
  std::map<std::string, int> agents_by_host_;
  bool has_distant_agents_ = false;
  int64_t last_ping_ = 0;
};

}  // namespace limpid::tools
