#include "tools/mpiexec/pmi_server.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/error.h"

namespace limpid::tools {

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
  const std::string_view command = request.command();
  if (command == "init") {
    if (client.stage != Stage::kStarted)
      Fail("it started a second MPI program; each needs its own mpiexec");
    client.stage = Stage::kInitialized;
    is_mpi_job_ = true;
    return "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0 server=limpid";
  }
  if (extension_(rank, request)) return {};
  if (command == "get_maxes") return "cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=1024";
  if (command == "get_my_kvsname") return "cmd=my_kvsname kvsname=job";
  if (command == "get_appnum") return Cat("cmd=appnum appnum=", client.program_number);
  if (command == "get_universe_size") return Cat("cmd=universe_size size=", clients_.size());
  if (command == "put") {
    store_[std::string(request.Field("key"))] = request.Field("value");
    return "cmd=put_result rc=0";
  }
  if (command == "get") {
    const auto found = store_.find(request.Field("key"));
    if (found == store_.end()) return "cmd=get_result rc=-1 msg=no_such_key";
    return Cat("cmd=get_result rc=0 value=", found->second);
  }
  if (command == "finalize") {
    client.stage = Stage::kFinalized;
    return "cmd=finalize_ack";
  }
  if (command == "barrier_in") {
    EnterBarrier();
  } else if (command != "abort") {
    Fail("it sent the unknown PMI request '", request.line(), "'");
  } else if (!first_abort_) {
    first_abort_ = {rank, static_cast<int>(request.Number("exitcode").value_or(1))};
  }
  return {};
}

void PmiServer::EnterBarrier() {
  if (++in_barrier_ < clients_.size()) return;
  in_barrier_ = 0;
  for (const Client& client : clients_) Reply(client, "cmd=barrier_out");
}

// If the rank is gone, its exit tells the story.
void PmiServer::Reply(const Client& client, const std::string& line) {
  send(client.socket.get(), (line + "\n").c_str(), line.size() + 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

}  // namespace limpid::tools
