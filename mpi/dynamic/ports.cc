#include "mpi/dynamic/ports.h"

#include <algorithm>

#include "base/clock.h"
#include "btl/debug/recorder.h"

namespace limpid::mpi::dynamic {
namespace {

constexpr std::string_view kScheme = "limpid";

struct PortName {
  explicit PortName(std::string_view name) {
    const std::vector<std::string_view> parts = Split(name, ':');
    if (parts.size() != 3 || parts[0] != kScheme || !ParseInteger(parts[1]))
      Raise(MPI_ERR_PORT, "'", name.substr(0, 60), "' is not a name from MPI_Open_port");
    number = static_cast<uint32_t>(ParseInteger(parts[1]).value_or(0));
    try {
      process = runtime().network.directory().Admit(btl::Contact::FromText(parts[2]));
    } catch (const Failure& failure) {
      Raise(MPI_ERR_PORT, failure.what());
    }
  }

  uint32_t number;
  int process;
};

}  // namespace

Ports::Ports() {
  if constexpr (kChecked) btl::Recorder::Name({{btl::tags::kPort, "dynamic.port"}});
  runtime().network.Listen(btl::tags::kPort, this);
}

std::string Ports::Open() {
  const std::string contact = runtime().network.OpenToOtherJobs().ToText();
  queues_[++opened_];
  return Cat(kScheme, ":", opened_, ":", contact);
}

uint32_t Ports::OwnPort(std::string_view name) const {
  const PortName port(name);
  if (port.process != runtime().job.rank()) Raise(MPI_ERR_PORT, "another process opened that port");
  if (!queues_.contains(port.number)) Raise(MPI_ERR_PORT, "the port has been closed");
  return port.number;
}

void Ports::Close(std::string_view name) {
  const auto port = queues_.extract(OwnPort(name));
  for (const Caller& caller : port.mapped())
    Send(caller.process, {Word::kRefuse, port.key(), caller.ticket});
}

coll::LeaderLine Ports::Accept(std::string_view name, FunctionRef<void()> check) {
  const uint32_t port = OwnPort(name);
  const auto has_news = [&] { return !queues_.contains(port) || !queues_[port].empty(); };
  while (true) {
    while (!runtime().progress.Wait(has_news, Now() + 200 * kMillisecond)) check();
    std::deque<Caller>& queue = queues_[OwnPort(name)];
    const Caller caller = queue.front();
    queue.pop_front();
    invitations_[caller.ticket] = Word::kInvite;
    Send(caller.process, {Word::kInvite, port, caller.ticket});
    WaitUntil([&] {
      return invitations_[caller.ticket] != Word::kInvite ||
             runtime().network.IsGone(caller.process);
    });
    if (invitations_.extract(caller.ticket).mapped() == Word::kConfirm)
      return {caller.process, caller.ticket, 0};
  }
}

coll::LeaderLine Ports::Connect(std::string_view name, int64_t timeout) {
  const PortName port(name);
  const pml::Context ticket =
      Communicator::FreshContext() + static_cast<int>(Communicator::Channel::kLeaders);
  btl::Network& network = runtime().network;
  calls_[ticket] = Word::kKnock;
  Send(port.process, {Word::kKnock, port.number, ticket});
  runtime().progress.Wait(
      [&] { return calls_[ticket] != Word::kKnock || network.IsGone(port.process); },
      timeout == 0 ? btl::Progress::kNoDeadline : Now() + timeout * kSecond);
  const Word last = calls_.extract(ticket).mapped();
  if (last == Word::kInvite) return {port.process, ticket, 0};
  if (last == Word::kRefuse) Raise(MPI_ERR_PORT, "the port has been closed");
  if (network.IsGone(port.process)) {
    Raise(MPI_ERR_PORT, "the port's process, ", network.directory().Describe(port.process),
          ", has ended or cannot be reached");
  }
  Send(port.process, {Word::kGiveUp, port.number, ticket});
  Raise(MPI_ERR_PORT, "nobody accepted within ", timeout,
        " s; the info key timeout and the parameter ", "mpi_connect_timeout set that time");
}

void Ports::Send(int process, const Letter& letter) {
  runtime().network.endpoint(process).Send(btl::tags::kPort, letter);
}

void Ports::OnFragment(int source, btl::Tag /*tag*/, ConstBytes fragment) {
  const auto letter = btl::Reader(fragment).Read<Letter>();
  const auto queue = queues_.find(letter.port);
  const auto answer = [&](Word word) { Send(source, {word, letter.port, letter.ticket}); };
  if (letter.word == Word::kKnock) {
    if (queue == queues_.end()) answer(Word::kRefuse);
    if (queue != queues_.end()) queue->second.push_back({source, letter.ticket});
  } else if (letter.word == Word::kInvite || letter.word == Word::kRefuse) {
    if (!calls_.contains(letter.ticket)) return;  // It has given up, and said so.
    calls_[letter.ticket] = letter.word;
    if (letter.word == Word::kInvite) answer(Word::kConfirm);
  } else if (invitations_.contains(letter.ticket)) {
    invitations_[letter.ticket] = letter.word;
  } else if (queue != queues_.end()) {
    std::erase_if(queue->second,
                  [&](const Caller& caller) { return caller.ticket == letter.ticket; });
  }
}

}  // namespace limpid::mpi::dynamic
