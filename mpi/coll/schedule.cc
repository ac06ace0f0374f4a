#include "mpi/coll/schedule.h"

#include <algorithm>

#include "mpi/coll/movement.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

Schedule::Schedule(const Team& team, const Reduction* reduction)
    : team_(team), reduction_(reduction) {
  constexpr size_t kTypicalSteps = 14;
  steps_.reserve(kTypicalSteps);
  if constexpr (kChecked) {
    if (check::Checker::Get().synchronizes()) coll::Barrier(*this);
  }
}

ConstBytes Schedule::Input(const ConstBuffer& buffer) {
  ConstBuffer usable = buffer;
  if constexpr (kChecked) usable = checks_->LendInput(buffer, team_.group);
  if (usable.is_contiguous()) return usable.Span();
  const Bytes packed = Scratch(usable.size());
  usable.Pack(0, packed);
  return packed;
}

Bytes Schedule::Output(std::span<const Buffer> buffers) {
  Bytes in_place;
  size_t total = 0;
  for (const Buffer& buffer : buffers) {
    if constexpr (kChecked) checks_->NoteOutput(buffer);
    Delivery& delivery = deliveries_.emplace_front();
    delivery.destination = delivery.loan.Begin(buffer, Term::kThisCall);
    const Bytes span = delivery.destination.Span();
    if (total == 0) in_place = span.first(0);
    if (delivery.destination.is_contiguous() && span.data() == std::to_address(in_place.end())) {
      in_place = {in_place.data(), in_place.size() + span.size()};
    }
    total += buffer.size();
  }
  if (in_place.size() == total) return in_place;
  const Bytes packed = Scratch(total);
  auto delivery = deliveries_.begin();  // The last buffer's.
  for (size_t i = 0; i < buffers.size(); ++i, ++delivery) {
    total -= delivery->destination.size();
    delivery->staged = packed.subspan(total, delivery->destination.size());
  }
  return packed;
}

Bytes Schedule::Scratch(size_t size) { return scratch_.emplace_back(size).bytes(); }

void Schedule::Copy(ConstBytes from, Bytes to) {
  NoteSizes(rank(), std::ssize(from), std::ssize(to));
  if (from.data() == to.data()) return;
  steps_.push_back({Action::kCopy, 0, from.first(std::min(from.size(), to.size())), {}, to});
}

void Schedule::Run() {
  Await();
  AllocateTransfers();
  if constexpr (kChecked) checks_->Begin(in_place_, gives_order_);
  while (!Advance())
    WaitUntil([this] { return Collect(); }, [this](WaitState& state) { DescribeWait(state); });
  bool has_undefined = false;
  for (Delivery& delivery : deliveries_) {
    if (!delivery.staged.empty()) delivery.destination.Unpack(0, delivery.staged);
    has_undefined = delivery.loan.End(delivery.destination.size()) || has_undefined;
  }
  if constexpr (kChecked) checks_->End(takes_order_, has_undefined);
  if (mismatch_) throw Error(*mismatch_);
}

void Schedule::DescribeWait(WaitState& state) const {
  for (size_t i = 0; i < sending_; ++i) {
    if (!sends_[i].done) state.needs.push_back({sends_[i].peer});
  }
  for (size_t i = 0; i < receiving_; ++i) {
    if (!receives_[i].done) state.needs.push_back({receives_[i].pattern.source});
  }
  state.purpose = "for the other ranks to make this call";
}

void Schedule::AllocateTransfers() {
  size_t most_sends = 0;
  size_t most_receives = 0;
  size_t sends = 0;
  size_t receives = 0;
  for (const Step& step : steps_) {
    if (step.action == Action::kSend) most_sends = std::max(most_sends, ++sends);
    if (step.action == Action::kReceive) most_receives = std::max(most_receives, ++receives);
    if (step.action == Action::kAwait) sends = receives = 0;
  }
  sends_ = std::make_unique_for_overwrite<pml::Send[]>(most_sends);
  receives_ = std::make_unique_for_overwrite<pml::Receive[]>(most_receives);
}

// Does what it can without waiting. Returns whether that was all.
bool Schedule::Advance() {
  for (; next_step_ < steps_.size(); ++next_step_) {
    const Step& step = steps_[next_step_];
    if (step.action == Action::kAwait && !Collect()) return false;
    Start(step);
  }
  return true;
}

void Schedule::Start(const Step& step) {
  Runtime& state = runtime();
  switch (step.action) {
    case Action::kSend: {
      // Envelopes carry ranks of the job: teams that share a context number their ranks apart.
      pml::Send& send = sends_[sending_++];
      send.peer = team_.group.JobRank(step.peer);
      send.envelope = {team_.context, state.job.rank(), team_.tag};
      send.data = ConstBuffer(step.in);
      if constexpr (kChecked) checks_->OnSend(send, step.typed);
      state.sender.Start(send);
      state.PollNowAndThen();
      break;
    }
    case Action::kReceive: {
      pml::Receive& receive = receives_[receiving_++];
      receive.pattern = {team_.context, team_.group.JobRank(step.peer), team_.tag};
      receive.buffer = Buffer(step.out);
      if constexpr (kChecked) checks_->OnPost(receive, step.typed);
      state.receiver.Start(receive);
      break;
    }
    case Action::kCopy:
      if (!step.in.empty()) std::memmove(step.out.data(), step.in.data(), step.in.size());
      break;
    case Action::kReduce:
      reduction_->Apply(step.in, step.second_in, step.out);
      break;
    case Action::kAwait:
      break;
  }
}

// Returns whether all transfers are done.
bool Schedule::Collect() {
  while (sending_ != 0 && sends_[sending_ - 1].done) --sending_;
  while (receiving_ != 0 && receives_[receiving_ - 1].done) {
    const pml::Receive& receive = receives_[--receiving_];
    const bool is_first_mismatch = !mismatch_ && receive.message_size != receive.buffer.size();
    if (is_first_mismatch)
      NoteSizes(team_.group.RankOf(receive.sender), receive.message_size, receive.buffer.size());
    if constexpr (kChecked) {
      const Site sender = checks_->OnReceived(receive);
      if (is_first_mismatch && mismatch_)
        mismatch_ = mismatch_->Explained("collective-mismatch", {"called", sender});
    }
  }
  return sending_ == 0 && receiving_ == 0;
}

void Schedule::NoteSizes(int sender, Count sent, Count expected) {
  if (sent == expected || mismatch_) return;
  mismatch_.emplace(MPI_ERR_TRUNCATE,
                    Cat("rank ", sender, " sent ", Plural(sent, "byte"), " where ", expected,
                        " were expected; the counts and datatypes of a collective must match"));
}

}  // namespace limpid::mpi
