#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "base/pmi_message.h"

namespace limpid::tools {

// Serves PMI-1 to the ranks, and so knows how far each has come.
class PmiServer {
 public:
  enum class Stage : uint8_t { kStarted, kInitialized, kFinalized };

  struct Abort {
    int rank;
    int code;
  };

  // Takes the messages that are Limpid's own. Returns whether it was one.
  using Extension = std::function<bool(int rank, const PmiMessage&)>;

  PmiServer(int ranks, Extension extension) : clients_(ranks), extension_(std::move(extension)) {}

  void Connect(int rank, int program_number, Descriptor socket);
  int descriptor(int rank) const { return clients_[rank].socket.get(); }  // Negative after the end.

  // Answers what `rank` has sent, without waiting. Throws a Failure if that breaks the protocol.
  // Returns whether there may be more.
  bool Serve(int rank);

  Stage stage(int rank) const { return clients_[rank].stage; }
  bool is_mpi_job() const { return is_mpi_job_; }
  const std::optional<Abort>& first_abort() const { return first_abort_; }

 private:
  struct Client {
    Descriptor socket;
    std::string received;
    int program_number = 0;
    Stage stage = Stage::kStarted;
  };

  // Empty if the answer comes later, or never.
  std::string Answer(int rank, const PmiMessage& request);
  void EnterBarrier();
  static void Reply(const Client& client, const std::string& line);

  std::vector<Client> clients_;
  Extension extension_;
  std::map<std::string, std::string, std::less<>> store_;
  size_t in_barrier_ = 0;
  bool is_mpi_job_ = false;
  std::optional<Abort> first_abort_;
};

}  // namespace limpid::tools
