#include "mpi/coll/schedule.h"

#include <cxxabi.h>

#include <algorithm>

#include "mpi/coll/movement.h"
#include "mpi/object/user_callback.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

Schedule::Schedule(const Team& team, Duration duration)
    : Steps({team.group.members(), team.group.rank(),
             runtime().job.host_labels().empty() ? nullptr : team.group.hosts()},
            team.peers.members()),
      group_(&team.group),
      peer_group_(&team.peers),
      context_(team.context),
      tag_(team.tag),
      duration_(duration) {
  constexpr size_t kTypicalSteps = 8;
  if (!acts_at_once()) steps_.reserve(kTypicalSteps);
  if (runtime().synchronizes()) coll::Barrier(*this);
}

// Memory may have run out between two steps.
Schedule::~Schedule() {
  if (acts_at_once() && !(sends_.empty() && receives_.empty())) AwaitTransfers();
}

[[gnu::hot]] void Schedule::Add(const Step& step) {
  if (!acts_at_once()) {
    steps_.push_back(step);
  } else if (step.action == Action::kAwait) {
    AwaitTransfers();
  } else {
    Perform(step);
  }
}

void Schedule::AwaitTransfers() {
  WaitUntil([this] { return Collect(); }, [this](WaitState& state) { DescribeWait(state); });
}

// A loan may put a stand-in in the buffer's place, which the steps could not know of.
bool Schedule::CanWorkInPlace(const ConstBuffer& buffer) const {
  if constexpr (kChecked) {
    if (duration_ == Duration::kPending || memchecker::Guarding()) return false;
  }
  return buffer.is_contiguous();
}

ConstBytes Schedule::Input(const ConstBuffer& buffer) {
  if (!CanWorkInPlace(buffer)) return CopyOfInput(buffer);
  if (kChecked && buffer.size() != 0) sources_.push_front({buffer, Ref(&buffer.type()), {}});
  return buffer.Span();
}

ConstBytes Schedule::CopyOfInput(const ConstBuffer& buffer) {
  if (buffer.size() == 0) return {};
  const Bytes staged = Scratch(buffer.size());
  if (acts_at_once()) {
    buffer.Pack(0, staged);
  } else {
    sources_.push_front({buffer, Ref(&buffer.type()), staged});
  }
  return staged;
}

Bytes Schedule::Output(const Buffer& buffer) {
  return !kChecked && buffer.is_contiguous() ? buffer.Span() : Output({&buffer, 1});
}

Bytes Schedule::Output(std::span<const Buffer> buffers) {
  Bytes in_place;
  size_t total = 0;
  for (const Buffer& buffer : buffers) {
    const Bytes span = buffer.Span();
    if (total == 0) in_place = span.first(0);
    if (CanWorkInPlace(buffer) && span.data() == std::to_address(in_place.end()))
      in_place = {in_place.data(), in_place.size() + span.size()};
    total += buffer.size();
  }
  const bool is_staged = in_place.size() != total;
  const Bytes packed = is_staged ? Scratch(total) : in_place;
  size_t offset = 0;
  for (const Buffer& buffer : buffers) {
    if (buffer.size() == 0 || !(is_staged || kChecked)) continue;
    deliveries_.push_front({buffer, Ref(&buffer.type()), {}, buffer});
    if (is_staged) deliveries_.front().staged = packed.subspan(offset, buffer.size());
    offset += buffer.size();
  }
  return packed;
}

void Schedule::Start() {
  if (!std::exchange(is_sealed_, true)) Await();
  next_step_ = 0;
  is_delivered_ = false;
  mismatch_.reset();

  events::run_starting(*this);
  LendBuffers();
  Advance();
}

bool Schedule::MayOverlap() const {
  bool overlaps = in_place_;
  if (kChecked && !deliveries_.empty()) {
    std::vector<ConstBuffer> all;
    all.reserve(4);
    for (const Source& source : sources_) all.push_back(source.buffer);
    const size_t count = all.size();
    for (const Delivery& delivery : deliveries_) all.push_back(delivery.buffer);
    const auto inputs = std::span(all).first(count);
    const auto outputs = std::span(all).subspan(count);
    if (outputs.size() > 1) events::run_has_outputs(outputs);
    if (!overlaps && !inputs.empty()) events::buffers_given(inputs, outputs, overlaps);
  }
  return overlaps;
}

void Schedule::LendBuffers() {
  const bool overlaps = MayOverlap();
  const bool must_be_defined = memchecker::Tracking() && !sources_.empty() &&
                               std::ranges::any_of(peer_group_->members(), [](int peer) {
                                 return runtime().MustSendDefined(peer);
                               });
  // Input that will be overwritten is copied now, and is then no longer on loan.
  for (Source& source : sources_) {
    const ConstBuffer usable = source.loan.Begin(
        source.buffer, overlaps ? Duration::kThisCall : duration_, must_be_defined);
    if (!source.loan.IsDefined()) events::run_has_undefined_input(*this);
    if (!source.staged.empty()) usable.Pack(0, source.staged);
  }
  for (Delivery& delivery : deliveries_)
    delivery.destination = delivery.loan.Begin(delivery.buffer, duration_);
}

void Schedule::Deliver(ErrorScope* scope) {
  if (!std::exchange(is_delivered_, true)) {
    bool has_undefined = false;
    for (Source& source : sources_) source.loan.End();
    for (Delivery& delivery : deliveries_) {
      if (!delivery.staged.empty()) delivery.destination.Unpack(0, delivery.staged);
      has_undefined = delivery.loan.End(delivery.buffer.size()) || has_undefined;
    }
    events::run_delivered(*this, has_undefined);
  }
  if (unequal_copy_) throw SizeError(rank(), unequal_copy_->first, unequal_copy_->second).On(scope);
  if (mismatch_) throw mismatch_->On(scope);
}

void Schedule::Run() {
  if (acts_at_once()) {
    AwaitTransfers();
    is_delivered_ = deliveries_.empty();
  } else {
    for (Start(); !is_done(); Advance()) AwaitTransfers();
  }
  Deliver();
}

void Schedule::DescribeWait(WaitState& state) const {
  for (const pml::Send& send : sends_) {
    if (!send.done) state.needs.push_back({send.peer});
  }
  for (const pml::Receive& receive : receives_) {
    if (!receive.done) state.needs.push_back({receive.pattern.source});
  }
  if (!state.purpose.empty()) return;
  state.purpose = duration_ == Duration::kThisCall
                      ? "for the other ranks to make this call"
                      : "for the other ranks to start a collective operation";
}

void Schedule::OnDone() {
  if (!is_advancing_) runtime().progress.Resume(*this);
}

void Schedule::Advance() {
  // A user's operation runs without the lock, and lets other threads in.
  if (std::exchange(is_advancing_, true)) return;
  for (; !is_done() && (steps_[next_step_].action != Action::kAwait || Collect()); ++next_step_)
    Perform(steps_[next_step_]);
  is_advancing_ = false;
}

void Schedule::StartSend(const Step& step) {
  Runtime& state = runtime();
  const pml::Envelope envelope{context_, 0, tag_};
  state.PollNowAndThen();
  if (!kChecked && state.sender.TrySendEagerly(step.process, envelope, ConstBuffer(step.in)))
    return;
  pml::Send& send = sends_.emplace_front();
  send.peer = step.process;
  send.envelope = envelope;
  send.data = ConstBuffer(step.in);
  send.observer = duration_ == Duration::kPending ? static_cast<pml::Observer*>(this) : nullptr;
  if constexpr (kChecked) events::run_sending(*this, send, *step.typed);
  state.sender.Start(send);
}

void Schedule::StartReceive(const Step& step) {
  pml::Receive& receive = receives_.emplace_front();
  receive.buffer = Buffer(step.out);
  receive.observer = duration_ == Duration::kPending ? static_cast<pml::Observer*>(this) : nullptr;
  if constexpr (kChecked) events::run_posting(*this, receive, *step.typed);
  runtime().receiver.Start(receive, {context_, step.process, tag_});
}

// A run in the background is advanced within any call, which a user's exception must not end.
void Schedule::Combine(const Step& step) {
  try {
    if (reduction_) reduction_->Apply(step.in, step.second_in, step.out);
  } catch (const abi::__forced_unwind&) {
    throw;
  } catch (...) {
    if (duration_ == Duration::kThisCall) throw;
    NoteThatUsersExceptionIsCaught();
    if (!mismatch_)
      mismatch_.emplace(MPI_ERR_OP, "the function of its operation threw an exception");
  }
}

void Schedule::Perform(const Step& step) {
  switch (step.action) {
    case Action::kSend:
      StartSend(step);
      break;
    case Action::kReceive:
      StartReceive(step);
      break;
    case Action::kCopy:
      if (step.in.data() < std::to_address(step.out.end()) &&
          step.out.data() < std::to_address(step.in.end())) {
        std::memmove(step.out.data(), step.in.data(), step.in.size());
      } else {
        CopyBytes(step.out.data(), step.in);
      }
      break;
    case Action::kReduce:
      Combine(step);
      break;
    case Action::kAwait:
      break;
  }
}

// Returns whether all transfers are done.
bool Schedule::Collect() {
  while (!sends_.empty() && sends_.front().done) sends_.pop_front();
  for (; !receives_.empty() && receives_.front().done; receives_.pop_front()) {
    const pml::Receive& receive = receives_.front();
    if (!mismatch_ && receive.message_size != receive.buffer.size()) NoteMismatch(receive);
    events::run_received(*this, receive);
  }
  return sends_.empty() && receives_.empty();
}

[[gnu::cold, gnu::noinline]] void Schedule::NoteMismatch(const pml::Receive& receive) {
  const Group& senders = peer_group_->Contains(receive.sender) ? *peer_group_ : *group_;
  Error error =
      SizeError(senders.RankOf(receive.sender), receive.message_size, receive.buffer.size());
  events::run_got_wrong_size(receive, error);
  mismatch_ = std::move(error);
}

Error Schedule::SizeError(int sender, Count sent, Count expected) {
  return {MPI_ERR_TRUNCATE,
          Cat("rank ", sender, " sent ", Plural(sent, "byte"), " where ", expected,
              " were expected; the counts and datatypes of a collective must match")};
}

}  // namespace limpid::mpi
