#include "tools/mpiexec/ranks/pmi_server.h"

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/secret.h"
#include "job/process_mapping.h"

namespace limpid::tools {

void PmiServer::AddJob(std::span<const int> hosts, std::span<const int> programs, int slots,
                       bool is_spawned) {
  Job& job =
      jobs_.emplace_back(Job{static_cast<int>(clients_.size()), static_cast<int>(hosts.size()),
                             slots, is_spawned, "limpid-" + Hex(RandomNumber())});
  job.store[std::string(process_mapping::kKey)] = process_mapping::Encode(hosts);
  for (const int program : programs) clients_.push_back({&job, "", program});
}

void PmiServer::NoteExit(int rank) {
  if (clients_[rank].stage != Stage::kFinalized) return;
  ++clients_[rank].job->departed;
  OpenBarrierIfFull(*clients_[rank].job);
}

void PmiServer::Receive(int rank, std::string_view text) {
  std::string& received = clients_[rank].received += text;
  while (const std::optional<PmiMessage> request = PmiMessage::Take(received)) {
    if (const std::string answer = Answer(rank, *request); !answer.empty())
      sender_(rank, answer + "\n");
  }
}

std::string PmiServer::Answer(int rank, const PmiMessage& request) {
  Client& client = clients_[rank];
  Job& job = *client.job;
  const std::string_view command = request.command();
  if (command == "init") {
    if (client.stage != Stage::kStarted)
      Fail("it started a second MPI program; each needs its own mpiexec");
    client.stage = Stage::kInitialized;
    job.uses_mpi = true;
    return "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0 server=limpid";
  }
  if (const std::optional<std::string> answer = extension_(rank, request)) return *answer;
  if (command.ends_with("_name")) return AnswerAboutNames(request);
  if (command == "get_maxes") return "cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=1024";
  if (command == "get_my_kvsname") return "cmd=my_kvsname kvsname=" + job.name;
  if (command == "get_appnum") return Cat("cmd=appnum appnum=", client.program_number);
  if (command == "get_universe_size")
    return Cat("cmd=universe_size size=", std::max(job.size, job.slots));
  if (command == "put") {
    job.store[std::string(request.Field("key"))] = request.Field("value");
    return "cmd=put_result rc=0";
  }
  if (command == "get") {
    const auto found = job.store.find(request.Field("key"));
    if (found == job.store.end()) return "cmd=get_result rc=-1 msg=no_such_key";
    return Cat("cmd=get_result rc=0 value=", found->second);
  }
  if (command == "finalize") {
    client.stage = Stage::kFinalized;
    return "cmd=finalize_ack";
  }
  if (command == "barrier_in") {
    ++job.in_barrier;
    OpenBarrierIfFull(job);
  } else if (command == "resume") {
    client.stage = Stage::kInitialized;
  } else if (command != "abort") {
    Fail("it sent the unknown PMI request '", request.line(), "'");
  } else if (!first_abort_) {
    first_abort_ = {rank, static_cast<int>(request.Number("exitcode").value_or(1))};
  }
  return {};
}

std::string PmiServer::AnswerAboutNames(const PmiMessage& request) {
  const std::string service(request.Field("service"));
  if (request.command() == "publish_name")
    return Cat("cmd=publish_result rc=",
               names_.emplace(service, request.Field("port")).second ? 0 : 1);
  if (request.command() == "unpublish_name")
    return Cat("cmd=unpublish_result rc=", 1 - names_.erase(service));
  return names_.contains(service) ? "cmd=lookup_result rc=0 port=" + names_[service]
                                  : "cmd=lookup_result rc=1";
}

void PmiServer::OpenBarrierIfFull(Job& job) {
  if (job.in_barrier == 0 || job.in_barrier + job.departed < job.size) return;
  job.in_barrier = 0;
  for (int rank = job.first; rank < job.first + job.size; ++rank)
    sender_(rank, "cmd=barrier_out\n");
}

}  // namespace limpid::tools
