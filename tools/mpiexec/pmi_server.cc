#include "tools/mpiexec/pmi_server.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/error.h"
#include "base/process_mapping.h"
#include "base/secret.h"

namespace limpid::tools {

int PmiServer::AddJob(int ranks, bool is_spawned) {
  const auto first = static_cast<int>(clients_.size());
  Job& job = jobs_.emplace_back(Job{first, ranks, is_spawned, "limpid-" + Hex(RandomNumber())});
  job.store[std::string(process_mapping::kKey)] = process_mapping::Encode(std::vector<int>(ranks));
  for (int i = 0; i < ranks; ++i) clients_.emplace_back().job = &job;
  return first;
}

void PmiServer::NoteExit(int rank) {
  if (clients_[rank].stage != Stage::kFinalized) return;
  ++clients_[rank].job->departed;
  OpenBarrierIfFull(*clients_[rank].job);
}

void PmiServer::Connect(int rank, int program_number, Descriptor socket) {
  clients_[rank].socket = std::move(socket);
  clients_[rank].program_number = program_number;
}

bool PmiServer::Serve(int rank) {
  Client& client = clients_[rank];
  if (!client.socket.is_open()) return false;
  std::array<char, 64 << 10> block;
  const ssize_t length = recv(client.socket.get(), block.data(), block.size(), MSG_DONTWAIT);
  if (length < 0 && (errno == EAGAIN || errno == EINTR)) return false;
  if (length <= 0) {
    client.socket.Close();
    return false;
  }
  client.received.append(block.data(), length);
  while (const std::optional<PmiMessage> request = PmiMessage::Take(client.received)) {
    if (const std::string answer = Answer(rank, *request); !answer.empty()) Reply(client, answer);
  }
  return true;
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
  if (command == "get_universe_size") return Cat("cmd=universe_size size=", job.size);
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
    Reply(clients_[rank], "cmd=barrier_out");
}

// If the rank is gone, its exit tells the story.
void PmiServer::Reply(const Client& client, const std::string& line) {
  send(client.socket.get(), (line + "\n").c_str(), line.size() + 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

}  // namespace limpid::tools
