#include "mpi/coll/collective.h"

#include "base/recycled.h"
#include "mpi/object/status.h"

namespace limpid::mpi {
namespace {

class CollectiveRequest final : public Request, public Recycled<CollectiveRequest> {
 public:
  CollectiveRequest(Communicator& comm, const Team& team, Life life)
      : Request(&comm, life), schedule(team, Duration::kPending) {}

  void Start() override { schedule.Start(); }
  bool IsDone() const override { return schedule.is_done(); }
  void Deliver(MPI_Status* status) override {
    FillStatus(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    schedule.Deliver(scope());
  }
  void DescribeWait(WaitState& state) const override { schedule.DescribeWait(state); }
  void Cancel() override { Refuse("is of a collective operation, which cannot be cancelled"); }
  void Abandon() override {
    if (!IsDone()) Refuse("is of a collective operation, which must be completed first");
    Deliver(MPI_STATUS_IGNORE);
  }

  Schedule schedule;
};

}  // namespace

Collective::Collective(const Launch& launch, Communicator& comm, const Team& team)
    : launch_(launch) {
  if (launch.blocks()) {
    schedule_ = &blocking_.emplace(team);
    return;
  }
  const bool persists = launch.form == Launch::Form::kPersistent;
  auto* request = new CollectiveRequest(
      comm, team, persists ? Request::Life::kPersistent : Request::Life::kOnce);
  request_ = Ref<Request>(request);
  schedule_ = &request->schedule;
}

void Collective::Run() {
  if (!request_) {
    schedule_->Run();
    return;
  }
  events::schedule_deferred(*schedule_);
  if (!request_->is_persistent()) request_->Start();
  *launch_.request = Publish(*request_);
}

void RejectAlias(const ConstBuffer& sent, const ConstBuffer& received, const Communicator& comm) {
  if (comm.error_handler().is_fatal() || sent.size() == 0 || received.size() == 0) return;
  const auto first_byte = [](const ConstBuffer& buffer) {
    const std::byte* first = nullptr;
    buffer.ForEachRange(0, 1, [&](Bytes range) { first = range.data(); });
    return first;
  };
  if (first_byte(sent) == first_byte(received))
    Raise(MPI_ERR_BUFFER, "the send and receive buffers are the same memory; use MPI_IN_PLACE");
}

}  // namespace limpid::mpi
