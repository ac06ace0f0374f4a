#include "btl/verbs/verbs_transport.h"

#include <algorithm>

#include "btl/wire.h"

namespace limpid::btl::verbs {
namespace {

constexpr int kMostChannels = 1024;

}  // namespace

void WarnOfFallBack(Directory& directory, std::string_view cause) {
  PrintDiagnostic(Cat("limpid: warning: ", directory.Describe(directory.self()),
                      " falls back from verbs to TCP: ", cause, "\n"));
}

VerbsTransport::VerbsTransport(tcp::SocketTransport& sockets, Directory& directory,
                               const sm::Node& node, const Parameters& parameters)
    : sockets_(sockets),
      directory_(directory),
      node_(node),
      device_(parameters, std::min(directory.size(), kMostChannels) *
                              static_cast<int>(Channel::kMostCompletions)) {
  const Channel trial(device_, directory.self());
  sockets.WakeOn(device_.event_descriptor());
  sockets.WakeOn(device_.breakdown_descriptor());
  directory.own().has_verbs = 1;
}

VerbsTransport::Peer& VerbsTransport::Meet(int process) {
  const auto [entry, is_new] = peers_.try_emplace(process);
  Peer& peer = entry->second;
  if (!is_new) return peer;
  if (directory_.ContactOf(process).has_verbs == 0) {
    peer.path = Path::kNone;
    return peer;
  }
  const bool is_self = process == directory_.self();
  const bool works = Attempt(process, peer, [&] {
    if ((channels_ + 1) * static_cast<int>(Channel::kMostCompletions) >
        device_.completion_capacity())
      Fail("it has ", channels_, " connections, which is all that its completion queue can serve");
    peer.channel = std::make_unique<Channel>(device_, process);
    ++channels_;
    if (is_self) peer.channel->Connect(peer.channel->address());
  });
  if (works && is_self) peer.path = Path::kOpen;
  if (works && !is_self)
    sockets_.SendAlways(process, tags::kInvite, BytesOf(peer.channel->address()));
  return peer;
}

bool VerbsTransport::Attempt(int process, Peer& peer, FunctionRef<void()> step) {
  try {
    step();
    return true;
  } catch (const Failure& failure) {
    if (!std::exchange(has_warned_, true)) WarnOfFallBack(directory_, failure.what());
  }
  peer = {nullptr, Path::kNone};
  if (process != directory_.self()) sockets_.SendAlways(process, tags::kDecline, {});
  return false;
}

void VerbsTransport::OnRecord(int source, Tag tag, ConstBytes record) {
  if (tag >= tags::kInvite && tag <= tags::kDecline) {
    OnHandshake(source, tag, record);
  } else {
    sink_->OnRecord(source, tag, record);
  }
}

void VerbsTransport::OnHandshake(int source, Tag tag, ConstBytes record) {
  if (tag == tags::kDecline) peers_[source] = {nullptr, Path::kNone};
  Peer& peer = Meet(source);
  if (peer.path == Path::kNone) return;
  if (tag == tags::kInvite) {
    const auto address = Reader(record).Read<QueueAddress>();
    if (Attempt(source, peer, [&] { peer.channel->Connect(address); }))
      sockets_.SendAlways(source, tags::kReady, {});
  } else if (tag == tags::kReady) {
    sockets_.SendAlways(source, tags::kSwitch, {});
    peer.path = Path::kOpen;
  } else {
    peer.has_switched = true;
    with_news_.insert(source);
  }
}

std::byte* VerbsTransport::Reserve(int peer, size_t size) {
  const Peer& state = Meet(peer);
  if (state.path != Path::kOpen) return sockets_.Reserve(peer, size);
  std::byte* slot = state.channel->Reserve();
  if (slot != nullptr || !IsGone(peer)) return slot;
  peers_[peer].path = Path::kNone;
  return sockets_.Reserve(peer, size);
}

void VerbsTransport::Commit(int peer, Tag tag, size_t size) {
  const Peer& state = peers_[peer];
  if (state.path == Path::kOpen) {
    state.channel->Commit(tag, size);
    ++records_sent_;
  } else {
    sockets_.Commit(peer, tag, size);
  }
}

int VerbsTransport::Harvest() {
  std::array<ibv_wc, 16> completions{};
  const int count = ibv_poll_cq(device_.completions(), completions.size(), completions.data());
  if (count < 0) Fail("the adapter ", device_.name(), " has failed");
  for (const ibv_wc& completion : std::span(completions).first(count)) {
    const int process = Channel::PeerOf(completion);
    Channel* channel = peers_[process].channel.get();
    if (channel == nullptr) continue;
    if (completion.status != IBV_WC_SUCCESS) {
      OnFailure(process, completion);
      continue;
    }
    channel->OnCompletion(completion);
    with_news_.insert(process);
  }
  return count;
}

void VerbsTransport::OnFailure(int process, const ibv_wc& completion) {
  peers_[process].path = Path::kNone;
  if (IsGone(process)) return;  // Its socket has told whether that is a failure.
  sockets_.DieSoon(Cat("it cannot reach ", directory_.Describe(process), " through ",
                       device_.name(),
                       completion.status == IBV_WC_RETRY_EXC_ERR
                           ? " (no answer)"
                           : Cat(" (completion status ", int{completion.status}, ")"),
                       "; check the fabric, or use --mca btl ^verbs"));
}

int VerbsTransport::Poll(RecordSink& sink) {
  // Asking the sockets is a system call, and they are mostly silent.
  constexpr int kPollsPerSocketPoll = 16;
  int moved = 0;
  if (--polls_until_sockets_ <= 0) {
    if (expects_event_ && device_.TakeEvents()) expects_event_ = false;
    sink_ = &sink;
    moved = sockets_.Poll(*this);
    polls_until_sockets_ = moved == 0 ? kPollsPerSocketPoll : 0;
  }
  moved += Harvest();
  for (const int process : std::exchange(with_news_, {})) {
    const Peer& peer = peers_[process];
    moved += peer.channel->DeliverOperations();
    if (peer.has_switched) moved += peer.channel->DeliverRecords(sink);
  }
  return moved;
}

void VerbsTransport::PrepareToSleep() {
  if (const std::string cause = device_.TakeBreakdown(); !cause.empty() && channels_ != 0)
    sockets_.DieSoon(cause + "; check the fabric, or use --mca btl ^verbs");
  device_.TakeEvents();
  device_.RequestEvent();
  expects_event_ = true;
  polls_until_sockets_ = 0;
  // What came before the request raises no event.
  if (Harvest() != 0 || !with_news_.empty()) node_.WakeEvenOutsideLibrary(node_.rank());
  sockets_.PrepareToSleep();
}

bool VerbsTransport::TakeLeave() {
  for (const auto& [process, peer] : peers_) {
    if (peer.path == Path::kOpen && peer.channel->has_records_under_way() && !IsGone(process))
      return false;
  }
  return sockets_.TakeLeave();
}

RemoteMemory::Path VerbsTransport::PathTo(int peer) {
  return directory_.IsForeign(peer) ? Path::kNone : Meet(peer).path;
}

std::unique_ptr<RemoteMemory::Registration> VerbsTransport::Register(ConstBytes memory,
                                                                     Access access) {
  // One operation may cover all of it, up to kLargestOperation.
  if (std::min(memory.size(), kLargestOperation) > device_.largest_message()) {
    errno = EMSGSIZE;
    return nullptr;
  }
  int flags = access == Access::kPeersRead ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_LOCAL_WRITE;
  if (access == Access::kAll)
    flags |= IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC;
  return device_.Register(memory, flags);
}

void VerbsTransport::Post(int peer, const Operation& operation, Completion& completion) {
  peers_[peer].channel->Post(operation, completion);
}

}  // namespace limpid::btl::verbs
