#include "btl/network.h"

#include "btl/tcp/socket_transport.h"

namespace limpid::btl {

Network::Network(Job& job, const Parameters& parameters)
    : parameters_(parameters),
      uses_rings_(parameters.Includes(Parameter::kBtl, "sm")),
      directory_(job),
      node_(job, parameters),
      loopback_(job.rank(), pool_),
      rings_(node_) {
  if (!parameters.Includes(Parameter::kBtl, "self")) {
    Fail("the parameter btl must include self, by which a rank reaches itself");
  }
  if (job.size() == 1 || (uses_rings_ && node_.is_whole_job())) return;
  if (!parameters.Includes(Parameter::kBtl, "tcp")) {
    Fail("the parameter btl must include ", node_.is_whole_job() ? "sm or tcp" : "tcp",
         ", by which a rank reaches the others");
  }
  StartSockets(true);
  between_ranks_ = sockets_;
  directory_.PublishToJob();
}

Network::~Network() = default;

void Network::StartSockets(bool for_ranks) {
  using Reach = tcp::SocketTransport::Reach;
  Reach reach = for_ranks ? Reach::kThisHost : Reach::kUnixOnly;
  if (!node_.is_whole_job() || !parameters_.Text(Parameter::kTcpInclude).empty())
    reach = Reach::kOtherHosts;
  far_transports_.push_back(
      std::make_unique<tcp::SocketTransport>(directory_, node_, parameters_, reach));
  sockets_ = far_transports_.back().get();
}

const Contact& Network::OpenToOtherJobs() {
  if (sockets_ == nullptr) {
    StartSockets(false);
    node_.WakeEvenOutsideLibrary(node_.rank());  // Sleepers do not watch the sockets yet.
  }
  return directory_.own();
}

Transport& Network::TransportFor(int process) {
  if (process == node_.rank()) return loopback_;
  if (IsNear(process)) return rings_;
  if (!directory_.IsForeign(process)) return *between_ranks_;
  OpenToOtherJobs();
  return *sockets_;
}

bool Network::TracksDefinedness(int process) {
  return node_.Contains(process) ? node_.post(process).card.tracks_definedness
                                 : directory_.ContactOf(process).tracks_definedness != 0;
}

Endpoint& Network::Connect(int process) {
  if (process >= std::ssize(endpoints_)) endpoints_.resize(process + 1);
  const bool ships_shadow = memchecker::Tracking() && TracksDefinedness(process);
  endpoints_[process] =
      std::make_unique<Endpoint>(process, TransportFor(process), ships_shadow, pool_, backlogged_);
  return *endpoints_[process];
}

void Network::PrepareToSleep() {
  for (const auto& transport : far_transports_) transport->PrepareToSleep();
}

bool Network::TakeLeave() {
  bool all_arrived = !has_unsent();
  for (const auto& transport : far_transports_) all_arrived = all_arrived && transport->TakeLeave();
  return all_arrived;
}

int64_t Network::fragments_sent() const {
  int64_t total = 0;
  for (const auto& endpoint : endpoints_) total += endpoint ? endpoint->fragments_sent() : 0;
  return total;
}

int Network::Poll() {
  try {
    int moved = rings_.Poll(*this);
    if (!loopback_.empty()) moved += loopback_.Poll(*this);
    for (size_t i = 0; i < far_transports_.size(); ++i) moved += far_transports_[i]->Poll(*this);
    if (has_unsent()) moved += ResumeSending();
    return moved;
  } catch (const std::exception& error) {
    Die(Cat("rank ", node_.rank(), " cannot go on communicating: ", error.what()));
  }
}

int Network::ResumeSending() {
  int sent = 0;
  backlogged_.ForEach([&](Endpoint& endpoint) { sent += endpoint.DrainBacklog(); });
  retrying_.ForEach([&](Listener& listener) {
    listener.retry_link_.Unlink();
    sent += listener.Retry();
  });
  return sent;
}

void Network::OnRecord(int source, Tag tag, ConstBytes record) {
  ++fragments_received_;
  if constexpr (kChecked) ++*endpoint(source).fragments_received;
  if (!memchecker::Tracking()) {
    Dispatch(source, tag, record);
    return;
  }
  // Listeners get a private copy: memory that a peer writes must never be poisoned.
  const bool has_shadow = (tag & kShadowFollows) != 0;
  const size_t size = has_shadow ? record.size() / 2 : record.size();
  const Fragment fragment(pool_, size);
  CopyBytes(fragment.data(), record.first(size));
  if (has_shadow) memchecker::WriteShadow(fragment.bytes(), record.data() + size);
  Dispatch(source, tag & ~kShadowFollows, fragment.bytes());
}

void Network::Dispatch(int source, Tag tag, ConstBytes fragment) {
  if (tag >= listeners_.size() || listeners_[tag] == nullptr) {
    Fail("rank ", source, " sent a fragment with the unknown tag ", tag);
  }
  listeners_[tag]->OnFragment(source, tag, fragment);
}

}  // namespace limpid::btl
