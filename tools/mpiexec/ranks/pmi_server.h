#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "job/pmi_message.h"

namespace limpid::tools {

// Serves PMI-1 to the ranks, and so knows how far each has come.
class PmiServer {
 public:
  enum class Stage : uint8_t { kStarted, kInitialized, kFinalized };

  struct Abort {
    int rank;
    int code;
  };

  // Takes the messages that are Limpid's own. Returns nothing if it was none, or else the answer,
  // which may be empty.
  using Extension = std::function<std::optional<std::string>(int rank, const PmiMessage&)>;

  using Sender = std::function<void(int rank, std::string_view line)>;

  PmiServer(Extension extension, Sender sender)
      : extension_(std::move(extension)), sender_(std::move(sender)) {}

  // The ranks of all jobs are numbered through, and other methods take those numbers. The lists are
  // by rank. A spawned job is known to use MPI.
  void AddJob(std::span<const int> hosts, std::span<const int> programs, int slots,
              bool is_spawned);
  int FirstOfJob(int rank) const { return clients_[rank].job->first; }

  // Answers what `rank` has sent. Throws a Failure if that breaks the protocol.
  void Receive(int rank, std::string_view text);
  // A rank that has ended after MPI_Finalize holds up no barrier.
  void NoteExit(int rank);

  Stage stage(int rank) const { return clients_[rank].stage; }
  bool IsInMpiJob(int rank) const { return clients_[rank].job->uses_mpi; }
  const std::optional<Abort>& first_abort() const { return first_abort_; }

 private:
  struct Job {
    int first;
    int size;
    int slots;
    bool uses_mpi;
    std::string name;
    std::map<std::string, std::string, std::less<>> store = {};
    int in_barrier = 0;
    int departed = 0;
  };

  struct Client {
    Job* job = nullptr;
    std::string received;
    int program_number = 0;
    Stage stage = Stage::kStarted;
  };

  // Empty if the answer comes later, or never.
  std::string Answer(int rank, const PmiMessage& request);
  std::string AnswerAboutNames(const PmiMessage& request);
  void OpenBarrierIfFull(Job& job);

  std::deque<Job> jobs_;
  std::deque<Client> clients_;
  const Extension extension_;
  const Sender sender_;
  std::map<std::string, std::string, std::less<>> names_;
  std::optional<Abort> first_abort_;
};

}  // namespace limpid::tools
