#pragma once

#include <deque>
#include <map>
#include <string>

#include "mpi/coll/new_communicators.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi::dynamic {

// This process's ports, and its calls at others'. A port's name holds the process's Contact.
//
// A caller knocks. An accepting process invites one that has knocked, which confirms unless it has
// given up. So both sides agree on whether they met, whatever the timing.
class Ports final : public Service, btl::Listener {
 public:
  Ports();

  std::string Open();
  void Close(std::string_view name);

  // Each waits for the other. `check` runs now and then, and may raise an error to end the wait.
  coll::LeaderLine Accept(std::string_view name, FunctionRef<void()> check = [] {});
  // `timeout` is in seconds; 0 is for ever.
  coll::LeaderLine Connect(std::string_view name, int64_t timeout);

 private:
  // NOLINTNEXTLINE(performance-enum-size): a Letter must have no padding.
  enum class Word : uint32_t {
    kKnock,
    kRefuse,
    kInvite,
    kConfirm,
    kGiveUp
  };  // NOLINT(performance-enum-size): no padding.

  struct Letter {
    Word word;
    uint32_t port;
    pml::Context ticket;  // Names the call, and then serves the leaders as their context.
  };
  struct Caller {
    int process;
    pml::Context ticket;
  };

  uint32_t OwnPort(std::string_view name) const;
  static void Send(int process, const Letter& letter);
  void OnFragment(int source, btl::Tag tag, ConstBytes fragment) override;

  uint32_t opened_ = 0;
  std::map<uint32_t, std::deque<Caller>> queues_;
  // By ticket, the last word of a call of this process, and of one that it has invited.
  std::map<pml::Context, Word> calls_;
  std::map<pml::Context, Word> invitations_;
};

}  // namespace limpid::mpi::dynamic
