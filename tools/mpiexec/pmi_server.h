#pragma once

#include <cstdint>
#include <deque>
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

  // Takes the messages that are Limpid's own. Returns nothing if it was none, or else the answer,
  // which may be empty.
  using Extension = std::function<std::optional<std::string>(int rank, const PmiMessage&)>;

  explicit PmiServer(Extension extension) : extension_(std::move(extension)) {}

  // The ranks of all jobs are numbered through, and other methods take those numbers. Returns the
  // first of the new job's. A spawned job is known to use MPI.
  int AddJob(int ranks, bool is_spawned);
  int FirstOfJob(int rank) const { return clients_[rank].job->first; }

  void Connect(int rank, int program_number, Descriptor socket);
  // A rank that has ended after MPI_Finalize holds up no barrier.
  void NoteExit(int rank);

  int descriptor(int rank) const { return clients_[rank].socket.get(); }  // Negative after the end.

  // Answers what `rank` has sent, without waiting. Throws a Failure if that breaks the protocol.
  // Returns whether there may be more.
  bool Serve(int rank);

  Stage stage(int rank) const { return clients_[rank].stage; }
  bool IsInMpiJob(int rank) const { return clients_[rank].job->uses_mpi; }
  const std::optional<Abort>& first_abort() const { return first_abort_; }

 private:
  struct Job {
    int first;
    int size;
    bool uses_mpi;
    std::string name;
    std::map<std::string, std::string, std::less<>> store = {};
    int in_barrier = 0;
    int departed = 0;
  };

  struct Client {
    Job* job = nullptr;
    Descriptor socket;
    std::string received;
    int program_number = 0;
    Stage stage = Stage::kStarted;
  };

  // Empty if the answer comes later, or never.
  std::string Answer(int rank, const PmiMessage& request);
  std::string AnswerAboutNames(const PmiMessage& request);
  void OpenBarrierIfFull(Job& job);
  static void Reply(const Client& client, const std::string& line);

  std::deque<Job> jobs_;
  std::deque<Client> clients_;
  Extension extension_;
  std::map<std::string, std::string, std::less<>> names_;
  std::optional<Abort> first_abort_;
};

}  // namespace limpid::tools
