#include "mpi/coll/schedule.h"

#include <cxxabi.h>

#include <algorithm>

#include "mpi/coll/movement.h"
#include "mpi/object/user_callback.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

constinit std::array<Schedule::Workspace, 4> Schedule::spare_workspaces_;
constinit size_t Schedule::spare_count_ = 0;

Schedule::Schedule(const Team& team, Duration duration)
    : Steps({team.group.members(), team.group.rank(),
             runtime().job.host_labels().empty() ? nullptr : team.group.hosts()},
            team.peers.members()),
      group_(&team.group),
      peer_group_(&team.peers),
      context_(team.context),
      tag_(team.tag),
      duration_(duration) {
  constexpr size_t kTypicalSteps = 14;
  if (spare_count_ != 0) SwapWorkspace(spare_workspaces_.at(--spare_count_));
  steps_.reserve(kTypicalSteps);
  if (runtime().synchronizes()) coll::Barrier(*this);
}

Schedule::~Schedule() {
  constexpr size_t kMostKeptSteps = 256;
  constexpr size_t kMostKeptScratch = 4 << 20;
  if (kChecked || spare_count_ == spare_workspaces_.size() || !is_done() ||
      steps_.size() > kMostKeptSteps) {
    return;
  }
  size_t kept = 0;
  for (const ByteArray& array : scratch_) kept += array.size();
  if (kept > kMostKeptScratch) scratch_.clear();
  steps_.clear();
  SwapWorkspace(spare_workspaces_.at(spare_count_++));
}

void Schedule::SwapWorkspace(Workspace& other) {
  steps_.swap(other.steps);
  scratch_.swap(other.scratch);
  sends_.swap(other.sends);
  receives_.swap(other.receives);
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
  sources_.push_front({buffer, Ref(&buffer.type()), Scratch(buffer.size())});
  return sources_.front().staged;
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
    deliveries_.push_front({buffer, Ref(&buffer.type())});
    if (is_staged) deliveries_.front().staged = packed.subspan(offset, buffer.size());
    offset += buffer.size();
  }
  return packed;
}

void Schedule::Seal() {
  Await();
  size_t most_sends = 0;
  size_t most_receives = 0;
  size_t sends = 0;
  size_t receives = 0;
  for (const Step& step : steps_) {
    if (step.action == Action::kSend) most_sends = std::max(most_sends, ++sends);
    if (step.action == Action::kReceive) most_receives = std::max(most_receives, ++receives);
    if (step.action == Action::kAwait) sends = receives = 0;
  }
  if (sends_.size() < most_sends) sends_ = std::vector<pml::Send>(most_sends);
  if (receives_.size() < most_receives) receives_ = std::vector<pml::Receive>(most_receives);
  is_sealed_ = true;
}

void Schedule::Start() {
  if (!is_sealed_) Seal();
  next_step_ = 0;
  is_delivered_ = false;
  mismatch_.reset();
  if (unequal_copy_) mismatch_ = SizeError(rank(), unequal_copy_->first, unequal_copy_->second);
  events::run_starting(*this);
  LendBuffers();
  Advance();
}

bool Schedule::MayOverlap() const {
  bool overlaps = in_place_;
  if (kChecked && !deliveries_.empty()) {
    std::vector<ConstBuffer> inputs;
    std::vector<ConstBuffer> outputs;
    for (const Source& source : sources_) inputs.push_back(source.buffer);
    for (const Delivery& delivery : deliveries_) outputs.push_back(delivery.buffer);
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
  if (mismatch_) throw mismatch_->On(scope);
}

void Schedule::Run() {
  Start();
  while (!is_done()) {
    WaitUntil([this] { return Collect(); }, [this](WaitState& state) { DescribeWait(state); });
    Advance();
  }
  Deliver();
}

void Schedule::DescribeWait(WaitState& state) const {
  for (size_t i = 0; i < sending_; ++i) {
    if (!sends_[i].done) state.needs.push_back({sends_[i].peer});
  }
  for (size_t i = 0; i < receiving_; ++i) {
    if (!receives_[i].done) state.needs.push_back({receives_[i].pattern.source});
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
  pml::Send& send = sends_[sending_++];
  send.peer = step.process;
  send.envelope = envelope;
  send.data = ConstBuffer(step.in);
  send.observer = duration_ == Duration::kPending ? static_cast<pml::Observer*>(this) : nullptr;
  if constexpr (kChecked) events::run_sending(*this, send, *step.typed);
  state.sender.Start(send);
}

void Schedule::StartReceive(const Step& step) {
  pml::Receive& receive = receives_[receiving_++];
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
  while (sending_ != 0 && sends_[sending_ - 1].done) --sending_;
  while (receiving_ != 0 && receives_[receiving_ - 1].done) {
    const pml::Receive& receive = receives_[--receiving_];
    if (!mismatch_ && receive.message_size != receive.buffer.size()) NoteMismatch(receive);
    events::run_received(*this, receive);
  }
  return sending_ == 0 && receiving_ == 0;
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
