#include "job/job.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "base/hash.h"
#include "base/secret.h"
#include "job/last_words.h"
#include "job/launch_protocol.h"
#include "job/pmix_client.h"
#include "job/process_mapping.h"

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
  // A program that one of our ranks runs is a job of its own.
  if (std::getenv(launch::kFirstNumber) != nullptr) return;
  const auto says_many = [](const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr && std::string_view(text) != "1";
  };
  if (says_many("SLURM_STEP_NUM_TASKS"))
    Fail(
        "srun started several tasks without PMI; add --mpi=pmi2 or --mpi=pmix, or use Limpid's "
        "mpiexec");
  for (const char* variable :
       {"PMI_PORT", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "ALPS_APP_PE",
        "PALS_APID", "JSM_NAMESPACE_SIZE"}) {
    if (!says_many(variable)) continue;
    Fail("this rank was started by a launcher that offers neither PMI-1 on a descriptor nor PMIx (",
         variable, " is set); start the job with Limpid's mpiexec");
  }
}

// The kernel kills this process when the pipe closes, even if a shell stands between it and the
// launcher. A descriptor has one owner, so each process opens the pipe anew.
void HoldLifeline() {
  const Descriptor inherited = TakeInheritedDescriptor(launch::kLifelineDescriptor);
  if (!inherited.is_open()) return;
  static const Descriptor own(
      open(Cat("/proc/self/fd/", inherited.get()).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  fcntl(own.get(), F_SETOWN, getpid());
  fcntl(own.get(), F_SETSIG, SIGKILL);
  fcntl(own.get(), F_SETFL, O_ASYNC | O_NONBLOCK);
}

int known_number = -1;
int known_rank = -1;

// The line to another launcher, from its greeting to the farewell. A failure may have ended the
// Job.
struct {
  pid_t owner = 0;
  int socket = -1;
  PmixClient::AbortFunction* pmix_abort = nullptr;
} other_launcher;

}  // namespace

Job::Job() : socket_(TakeInheritedDescriptor(launch::kPmiDescriptor)) {
  if (socket_.is_open()) {
    StartWithPmi();
  } else if (std::getenv("PMIX_RANK") != nullptr) {
    StartWithPmix();
  } else {
    RefuseOtherLaunchers();
    id_ = RandomNumber();
    ranks_on_this_host_ = {0};
  }
  known_rank = rank_;
  known_number = first_number_ + rank_;
}

Job::~Job() = default;

std::string Job::DescribeThisProcess() {
  const char* rank = std::getenv(launch::kRank);
  return Cat("rank ",
             known_number >= 0 ? Cat(known_number)
             : rank != nullptr ? rank
                               : "0",
             " on host ", HostLabel());
}

int Job::RankOfThisProcess() {
  if (known_rank >= 0) return known_rank;
  const char* rank = std::getenv(launch::kRank);
  return static_cast<int>(ParseInteger(rank == nullptr ? "" : rank).value_or(0));
}

bool Job::may_meet_other_hosts() const {
  return std::ssize(ranks_on_this_host_) != size_ || std::getenv(launch::kHasOtherHosts) != nullptr;
}

void Job::StartWithPmix() {
  pmix_ = std::make_unique<PmixClient>();
  other_launcher = {getpid(), -1, pmix_->abort_function()};
  const auto number = [&](uint32_t rank, const char* key) {
    return static_cast<int>(ParseInteger(pmix_->Get(rank, key).value_or("")).value_or(0));
  };
  rank_ = pmix_->rank();
  size_ = number(PmixClient::kWholeJob, "pmix.job.size");
  program_number_ = number(rank_, "pmix.appnum");
  id_ = Hash(pmix_->job_name());
  const std::string peers = pmix_->Get(PmixClient::kWholeJob, "pmix.lpeers").value_or("");
  ranks_on_this_host_ = ParseNumberList(peers, size_ - 1).value_or(std::vector<int>());
  std::ranges::sort(ranks_on_this_host_);
  if (!std::ranges::binary_search(ranks_on_this_host_, rank_))
    Fail("the PMIx launcher (PMIX_RANK is set) does not say which of ", size_,
         " ranks are on this host");
}

void Job::StartWithPmi() {
  size_ = LauncherNumber(launch::kSize, 1, INT_MAX);
  rank_ = LauncherNumber(launch::kRank, 0, size_ - 1);
  const char* mark = std::getenv(launch::kFirstNumber) == nullptr ? "" : " client=limpid";
  has_own_launcher_ = Ask(Cat("cmd=init pmi_version=1 pmi_subversion=1", mark), "response_to_init")
                          .Field("server") == "limpid";
  if (has_own_launcher_) {
    SetListenerForLastWords(fcntl(socket_.get(), F_DUPFD_CLOEXEC, 3));
    HoldLifeline();
    TakeInheritedDescriptor(launch::kValgrindSocket);  // What a rank runs is not checked.
  } else {
    other_launcher = {getpid(), fcntl(socket_.get(), F_DUPFD_CLOEXEC, 3), nullptr};
  }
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
  if (std::ssize(ranks_on_this_host_) != size_) host_labels_ = hosts;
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
  if (pmix_) {
    pmix_->Put(key, value);
  } else {
    Ask(Cat("cmd=put kvsname=", store_name_, " key=", key, " value=", value), "put_result");
  }
}

std::string Job::Get(int publisher, std::string_view key) {
  if (pmix_) {
    const std::optional<std::string> value = pmix_->Get(publisher, key);
    if (!value) Fail("the PMIx launcher has no ", key, " from rank ", publisher);
    return *value;
  }
  const PmiMessage reply = Ask(Cat("cmd=get kvsname=", store_name_, " key=", key), "get_result");
  return std::string(reply.Field("value"));
}

void Job::Barrier() {
  if (pmix_) pmix_->Barrier();
  if (socket_.is_open()) Ask("cmd=barrier_in", "barrier_out");
}

void Job::RequireLauncher() const {
  pollfd hangup{socket_.get(), POLLRDHUP, 0};
  if (poll(&hangup, 1, 0) > 0) Die("it has lost its launcher");
}

void Job::Finalize(bool for_good) {
  if (for_good) Descriptor(std::exchange(other_launcher, {}).socket).Close();
  if (pmix_ && for_good && !std::exchange(is_finalized_, true)) pmix_->Finalize();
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
  if (pmix_) AskOtherLauncherToEndJob(ExitStatusFor(code));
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

void AskOtherLauncherToEndJob(int status) {
  const auto [owner, socket, pmix_abort] = other_launcher;
  if (owner != getpid()) return;
  if (pmix_abort != nullptr) pmix_abort(status, "a rank has ended the job", nullptr, 0);
  std::array<char, 32> line{};
  const int length = std::snprintf(line.data(), line.size(), "cmd=abort exitcode=%d\n", status);
  if (socket >= 0) send(socket, line.data(), length, MSG_NOSIGNAL);
}

int ExitStatusFor(int abort_code) {
  const int status = abort_code & 0xFF;
  return status == 0 && abort_code != 0 ? 1 : status;
}

std::string HostLabel() {
  const char* label = std::getenv(launch::kHostName);
  return label != nullptr ? label : HostName();
}

std::string HostName() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

}  // namespace limpid
