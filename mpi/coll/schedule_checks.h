#pragma once

#include <functional>
#include <map>
#include <vector>

#include "mpi/check/checker.h"
#include "mpi/comm/group.h"
#include "mpi/pml/transfer.h"

namespace limpid::mpi {

// What the debug build adds to one run of a Schedule: labels on its messages.
class ScheduleChecks final : check::Participant {
 public:
  ScheduleChecks(bool gives_order, std::function<void(WaitState&)> describe_wait);

  static bool MustSendDefined(const Group& receivers);

  void NoteUndefinedInput();
  void OnSend(pml::Send& send, const check::Signature& signature);
  void OnPost(const pml::Receive& receive, const check::Signature& signature);
  // Returns the sender's call.
  Site OnReceived(const pml::Receive& receive);
  void End(bool takes_order, bool output_has_undefined);

  // For a run that goes on while the program is in other calls.
  void GoToBackground();

 private:
  void AddBackgroundPeers(std::vector<int>& peers) const override;

  const CallSite started_ = current_call;
  const std::function<void(WaitState&)> describe_wait_;
  std::map<const pml::Receive*, check::Signature> expected_;
  check::Label carried_;
  Site undefined_source_;
};

}  // namespace limpid::mpi
