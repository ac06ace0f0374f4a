#include "btl/network.h"

#include "btl/debug/instruments.h"
#include "btl/tcp/socket_transport.h"
#include "btl/verbs/verbs_transport.h"
#include "job/last_words.h"

namespace limpid::btl {
namespace {

[[noreturn, gnu::noinline]] void FailOnUnknownTag(int source, Tag tag) {
  Fail("rank ", source, " sent a fragment with the unknown tag ", tag);
}

}  // namespace

Network::Network(Job& job, const Parameters& parameters)
    : job_(job),
      parameters_(parameters),
      uses_rings_(parameters.Includes(Parameter::kBtl, "sm")),
      directory_(job),
      node_(job, parameters),
      loopback_(job.rank(), pool_),
      rings_(node_) {
  if (!parameters.Includes(Parameter::kBtl, "self")) {
    Fail("the parameter btl must include self, by which a rank reaches itself");
  }
  if constexpr (kChecked)
    *instruments_ = std::make_unique<Instruments>(job, node_, pool_, parameters);
  if (job.size() == 1 || (uses_rings_ && node_.is_whole_job())) return;
  const bool allows_verbs = parameters.Includes(Parameter::kBtl, "verbs");
  if (!allows_verbs && !parameters.Includes(Parameter::kBtl, "tcp")) {
    Fail("the parameter btl must include ", node_.is_whole_job() ? "sm, " : "",
         "tcp or verbs, by which a rank reaches the others");
  }
  if (allows_verbs && verbs::Device::IsPresent()) verbs::Device::LoadDrivers();
  StartSockets(true);
  if (allows_verbs) StartVerbs();
  between_ranks_ = far_;
  directory_.PublishToJob();
}

Network::~Network() = default;

void Network::StartSockets(bool for_ranks) {
  using Reach = tcp::SocketTransport::Reach;
  Reach reach = for_ranks ? Reach::kThisHost : Reach::kUnixOnly;
  if (job_.may_meet_other_hosts() || !parameters_.Text(Parameter::kTcpInclude).empty())
    reach = Reach::kOtherHosts;
  sockets_ = std::make_unique<tcp::SocketTransport>(directory_, node_, parameters_, reach);
  far_ = sockets_.get();
}

void Network::StartVerbs() {
  const bool may_fall_back = parameters_.Includes(Parameter::kBtl, "tcp");
  if (!verbs::Device::IsPresent()) {
    if (may_fall_back) return;
    Fail("the parameter btl asks for verbs, but this host has no adapter; add tcp to it");
  }
  try {
    verbs_ = std::make_unique<verbs::VerbsTransport>(*sockets_, directory_, node_, parameters_);
  } catch (const Failure& failure) {
    if (!may_fall_back) throw;
    if (node_.SeatOf(node_.rank()) == 0) verbs::WarnOfFallBack(directory_, failure.what());
    return;
  }
  far_ = verbs_.get();
  if (!memchecker::Tracking()) remote_memory_ = verbs_.get();
}

const Contact& Network::OpenToOtherJobs() {
  if constexpr (kChecked) {
    if (SerialScheduler* scheduler = (*instruments_)->scheduler.get())
      scheduler->EndForAll("it cannot include other jobs");
  }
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
  return node_.Contains(process) ? node_.slot(process).info.tracks_definedness
                                 : directory_.ContactOf(process).tracks_definedness != 0;
}

Endpoint& Network::Connect(int process) {
  if (process >= std::ssize(endpoints_)) endpoints_.resize(process + 1);
  const bool ships_shadow = memchecker::Tracking() && TracksDefinedness(process);
  Transport& transport = TransportFor(process);
  sm::Lane* lane = &transport == &rings_ ? &rings_.LaneTo(process) : nullptr;
  endpoints_[process] =
      std::make_unique<Endpoint>(process, transport, lane, ships_shadow, pool_, backlogged_);
  return *endpoints_[process];
}

void Network::PrepareToSleep() {
  if (far_ != nullptr) far_->PrepareToSleep();
}

bool Network::TakeLeave() { return !has_unsent() && (far_ == nullptr || far_->TakeLeave()); }

int64_t Network::fragments_sent_by_verbs() const { return verbs_ ? verbs_->records_sent() : 0; }

int64_t Network::fragments_sent() const {
  int64_t total = 0;
  for (const auto& endpoint : endpoints_) total += endpoint ? endpoint->fragments_sent() : 0;
  return total;
}

[[gnu::hot]] int Network::Poll() {
  try {
    int moved = rings_.Poll(*this);
    if (!loopback_.empty()) moved += loopback_.Poll(*this);
    if (far_ != nullptr) moved += far_->Poll(*this);
    if (has_unsent()) moved += ResumeSending();
    if constexpr (kChecked) {
      if (Instruments::Get().chaos || Instruments::Get().scheduler) return Disturb(moved);
    }
    return moved;
  } catch (const std::exception& error) {
    Die(Cat("it cannot go on communicating: ", error.what()));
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

[[gnu::hot]] void Network::OnRecord(int source, Tag tag, ConstBytes record) {
  ++fragments_received_;
  if constexpr (kChecked) {
    OnRecordWatched(source, tag, record);
  } else {
    Dispatch(source, tag, record);
  }
}

[[gnu::hot]] void Network::Dispatch(int source, Tag tag, ConstBytes fragment) {
  if (tag >= listeners_.size() || listeners_[tag] == nullptr) FailOnUnknownTag(source, tag);
  listeners_[tag]->OnFragment(source, tag, fragment);
}

}  // namespace limpid::btl
