#include "btl/tcp/watcher.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <mutex>

#include "base/clock.h"
#include "base/error.h"
#include "job/last_words.h"

namespace limpid::btl::tcp {

Watcher::Watcher(const sm::Node& node, int arrivals, int timeout_seconds)
    : node_(node),
      arrivals_(arrivals),
      timeout_seconds_(timeout_seconds),
      nudges_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
  if (!nudges_.is_open()) FailWithErrno("create an eventfd (see ulimit -n)");
  const auto run = [](void* watcher) -> void* {
    static_cast<Watcher*>(watcher)->Run();
    return nullptr;
  };
  thread_.emplace(run, this);
}

Watcher::~Watcher() {
  stopping_ = true;
  Nudge();
}

void Watcher::Nudge() const { eventfd_write(nudges_.get(), 1); }

void Watcher::FlushWhenPossible(const std::shared_ptr<Connection>& connection) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(blocked_, connection) != 0) return;
  blocked_.push_back(connection);
  Nudge();
}

void Watcher::Supervise(const std::shared_ptr<Connection>& connection, std::string complaint) {
  const std::lock_guard lock(mutex_);
  supervised_.push_back({connection, std::move(complaint)});
}

void Watcher::DieSoon(std::string complaint) {
  const std::lock_guard lock(mutex_);
  if (death_time_ != 0) return;
  death_time_ = Now() + 2 * kSecond;
  last_words_ = std::move(complaint);
}

void Watcher::Run() {
  constexpr int kCheckMilliseconds = 1000;
  int64_t checked = Now();
  while (!stopping_) {
    std::vector<pollfd> watched{{nudges_.get(), POLLIN, 0}, {armed_ ? arrivals_ : -1, POLLIN, 0}};
    {
      const std::lock_guard lock(mutex_);
      for (const auto& connection : blocked_)
        watched.push_back({connection->descriptor(), POLLOUT, 0});
    }
    poll(watched.data(), watched.size(), kCheckMilliseconds);
    eventfd_t ignored = 0;
    if (watched[0].revents != 0) eventfd_read(nudges_.get(), &ignored);
    bool has_news = watched[1].revents != 0;
    if (has_news) armed_ = false;
    const std::lock_guard lock(mutex_);
    for (const auto& connection : blocked_) connection->Flush();
    has_news |= std::erase_if(blocked_, [](const auto& one) { return !one->is_blocked(); }) != 0;
    if (has_news) node_.WakeEvenOutsideLibrary(node_.rank());
    if (Now() - checked < kCheckMilliseconds * kMillisecond) continue;
    checked = Now();
    CheckHealth();
  }
}

void Watcher::CheckHealth() {
  if (death_time_ != 0 && Now() > death_time_) Die(last_words_);
  std::erase_if(supervised_, [](const Supervised& one) { return one.connection.expired(); });
  for (const Supervised& one : supervised_) {
    const std::shared_ptr<Connection> connection = one.connection.lock();
    if (connection && connection->HasBeenSilentFor(timeout_seconds_)) Die(one.complaint);
  }
}

}  // namespace limpid::btl::tcp
