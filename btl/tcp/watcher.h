#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/background_thread.h"
#include "btl/sm/node.h"
#include "btl/tcp/connection.h"

namespace limpid::btl::tcp {

// A thread that does for sockets what a peer in shared memory does itself: it rings this rank's
// doorbell, and lets what was sent arrive. It never takes the library lock.
class Watcher : Pinned {
 public:
  // `arrivals` is readable when there is something to poll.
  Watcher(const sm::Node& node, int arrivals, int timeout_seconds);
  ~Watcher();

  // The doorbell rings once `arrivals` is readable.
  void Arm() {
    if (!armed_.exchange(true)) Nudge();
  }
  // The doorbell rings once the connection is no longer blocked.
  void FlushWhenPossible(const std::shared_ptr<Connection>& connection);
  // Ends the process with `complaint` if the other host stops answering.
  void Supervise(const std::shared_ptr<Connection>& connection, std::string complaint);
  // Ends the process in a moment. A launcher that knows the cause will be quicker.
  void DieSoon(std::string complaint);

 private:
  struct Supervised {
    std::weak_ptr<Connection> connection;
    std::string complaint;
  };

  void Nudge() const;
  void Run();
  void CheckHealth();

  const sm::Node& node_;
  const int arrivals_;
  const int timeout_seconds_;
  const Descriptor nudges_;
  std::atomic<bool> armed_{false};
  std::atomic<bool> stopping_{false};

  Mutex mutex_;  // Guards the next four.
  std::vector<std::shared_ptr<Connection>> blocked_;
  std::vector<Supervised> supervised_;
  std::string last_words_;
  int64_t death_time_ = 0;

  std::optional<BackgroundThread> thread_;
};

}  // namespace limpid::btl::tcp
