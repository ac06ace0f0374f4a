#pragma once

#include <forward_list>
#include <map>
#include <vector>

#include "mpi/comm/group.h"
#include "mpi/datatype/lending.h"
#include "mpi/pml/transfer.h"

namespace limpid::mpi {

// What the debug build adds to a Schedule: loans of its inputs, and labels on its messages.
class ScheduleChecks {
 public:
  ConstBuffer LendInput(const ConstBuffer& buffer, const Group& group);
  void NoteOutput(const ConstBuffer& buffer) { outputs_.push_back(buffer); }

  void Begin(bool in_place, bool gives_order);
  void OnSend(pml::Send& send, const ConstBuffer* typed);
  void OnPost(const pml::Receive& receive, const ConstBuffer* typed);

  // Returns the sender's call.
  Site OnReceived(const pml::Receive& receive);
  void End(bool takes_order, bool output_has_undefined);

 private:
  std::forward_list<LentInput> loans_;
  std::vector<ConstBuffer> inputs_;
  std::vector<ConstBuffer> outputs_;
  std::map<const pml::Receive*, const ConstBuffer*> typed_receives_;
  check::Label carried_;
  Site undefined_source_;
};

}  // namespace limpid::mpi
