#include "base/job.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "base/hash.h"
#include "base/launch_protocol.h"
#include "base/process_mapping.h"
#include "base/secret.h"

namespace limpid {
namespace {

int LauncherNumber(const char* variable, int minimum, int maximum) {
  const char* text = std::getenv(variable);
  const int64_t number = ParseInteger(text == nullptr ? "" : text).value_or(-1);
  if (number < minimum || number > maximum) {
    Fail("the launcher set ", variable, " to '", text == nullptr ? "" : text, "', which is not a ",
         "number from ", minimum, " to ", maximum);
  }
  return static_cast<int>(number);
}

// Running on as a one-rank job would give wrong results in silence.
void RefuseOtherLaunchers() {
  for (const char* variable : {"PMIX_RANK", "PMI_PORT"}) {
    if (std::getenv(variable) != nullptr) {
      Fail("this rank was started by a launcher that does not offer PMI-1 on a descriptor (",
           variable, " is set); start the job with Limpid's mpiexec");
    }
  }
}

}  // namespace

Job::Job() : socket_(TakeInheritedDescriptor(launch::kPmiDescriptor)) {
  if (!socket_.is_open()) {
    RefuseOtherLaunchers();
    id_ = RandomNumber();
    ranks_on_this_host_ = {0};
    return;
  }
  size_ = LauncherNumber(launch::kSize, 1, INT_MAX);
  rank_ = LauncherNumber(launch::kRank, 0, size_ - 1);
  has_own_launcher_ =
      Ask("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init").Field("server") ==
      "limpid";
  store_name_ = Ask("cmd=get_my_kvsname", "my_kvsname").Field("kvsname");
  program_number_ = static_cast<int>(Ask("cmd=get_appnum", "appnum").Number("appnum").value_or(0));
  id_ = Hash(store_name_);
  if (std::getenv(launch::kFirstNumber) != nullptr)
    first_number_ = LauncherNumber(launch::kFirstNumber, 0, INT_MAX - size_);
  FindRanksOnThisHost();
}

void Job::FindRanksOnThisHost() {
  const PmiMessage mapping =
      Request(Cat("cmd=get kvsname=", store_name_, " key=", process_mapping::kKey), "get_result");
  const std::vector<int> hosts = process_mapping::Decode(mapping.Field("value"), size_);
  const std::string own_name = PercentEncoded(HostName());
  if (hosts.empty()) {
    Put(Cat("limpid-host-", rank_), own_name);
    Barrier();
  }
  for (int rank = 0; rank < size_; ++rank) {
    if (hosts.empty() ? Get(rank, Cat("limpid-host-", rank)) == own_name
                      : hosts[rank] == hosts[rank_])
      ranks_on_this_host_.push_back(rank);
  }
}

int Job::UniverseSize() {
  if (!has_launcher()) return size_;
  const PmiMessage reply = Request("cmd=get_universe_size", "universe_size");
  return static_cast<int>(std::clamp<int64_t>(reply.Number("size").value_or(0), size_, INT_MAX));
}

pid_t Job::launcher_process() const {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (socket_.is_open()) getsockopt(socket_.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer.pid;
}

void Job::Put(std::string_view key, std::string_view value) {
  Ask(Cat("cmd=put kvsname=", store_name_, " key=", key, " value=", value), "put_result");
}

std::string Job::Get(int /*publisher*/, std::string_view key) {
  const PmiMessage reply = Ask(Cat("cmd=get kvsname=", store_name_, " key=", key), "get_result");
  return std::string(reply.Field("value"));
}

void Job::Barrier() {
  if (socket_.is_open()) Ask("cmd=barrier_in", "barrier_out");
}

void Job::RequireLauncher() const {
  pollfd hangup{socket_.get(), POLLRDHUP, 0};
  if (poll(&hangup, 1, 0) > 0) Die(Cat("rank ", rank_, " has lost its launcher"));
}

void Job::Finalize(bool for_good) {
  if (!has_launcher() || is_finalized_ || !(for_good || has_own_launcher_)) return;
  Ask("cmd=finalize", "finalize_ack");
  is_finalized_ = true;
  if (!has_own_launcher_) socket_.Close();
}

void Job::Resume() {
  if (has_own_launcher_ && std::exchange(is_finalized_, false)) Tell("cmd=resume");
}

void Job::Abort(int code) {
  std::fflush(nullptr);
  if (socket_.is_open()) Tell(Cat("cmd=abort exitcode=", code));
  _exit(ExitStatusFor(code));
}

bool Job::Tell(std::string_view message) {
  const std::string line = Cat(message, "\n");
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) rest.remove_prefix(sent);
  }
  return true;
}

PmiMessage Job::Ask(std::string_view request, std::string_view expected_reply) {
  PmiMessage reply = Request(request, expected_reply);
  if (reply.Number("rc").value_or(0) != 0)
    Fail("the launcher refused '", request.substr(0, request.find(" value=")), "' with '",
         reply.line(), "'");
  return reply;
}

PmiMessage Job::Request(std::string_view request, std::string_view expected_reply) {
  if (!Tell(request)) FailWithErrno("write to the launcher");
  std::optional<PmiMessage> reply;
  while (!(reply = PmiMessage::Take(received_))) {
    std::array<char, 512> block{};
    const ssize_t length = read(socket_.get(), block.data(), block.size());
    if (length == 0) Fail("the launcher hung up");
    if (length < 0 && errno != EINTR) FailWithErrno("read from the launcher");
    if (length > 0) received_.append(block.data(), length);
  }
  if (reply->command() != expected_reply) {
    Fail("the launcher answered '", request.substr(0, request.find(' ')), "' with '", reply->line(),
         "'");
  }
  return *reply;
}

int ExitStatusFor(int abort_code) {
  const int status = abort_code & 0xFF;
  return status == 0 && abort_code != 0 ? 1 : status;
}

std::string HostName() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

}  // namespace limpid
