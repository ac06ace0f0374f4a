#pragma once

#include <forward_list>
#include <optional>
#include <span>
#include <vector>

#include "base/pinned.h"
#include "mpi/comm/hosts.h"
#include "mpi/datatype/buffer.h"

namespace limpid::mpi {

// One rank's part in a collective operation, as an algorithm writes it down. Steps work on packed
// bytes, and run in order; sends and receives go on in the background until the next Await.
class Steps : Pinned {
 public:
  enum class Action : uint8_t { kSend, kReceive, kAwait, kCopy, kReduce };

  struct Step {
    Action action;
    int process;
    ConstBytes in;
    ConstBytes second_in;
    Bytes out;
    [[no_unique_address]] CheckedOnly<ConstBuffer> typed = {};
  };

  // Who takes part.
  struct Ranks {
    std::span<const int> processes;
    int own;
    const Hosts* hosts;
  };

  // For a scope, the steps are those of a team of only `ranks`, which include this one.
  class Among : Pinned {
   public:
    Among(Steps& steps, std::span<const int> ranks);
    ~Among() { steps_.ranks_ = all_; }

   private:
    Steps& steps_;
    const Ranks all_;
    std::vector<int> processes_;
  };

  // `peers` are the processes of the other side, on an intercommunicator.
  Steps(Ranks ranks, std::span<const int> peers) : ranks_(ranks), peers_(peers) {}
  virtual ~Steps() = default;

  int rank() const { return ranks_.own; }
  int size() const { return static_cast<int>(ranks_.processes.size()); }
  const Hosts* hosts() const { return ranks_.hosts; }
  std::span<const Step> all() const { return steps_; }

  Bytes Scratch(size_t size) { return size == 0 ? Bytes() : scratch_.emplace_front(size).bytes(); }

  void Send(int rank, ConstBytes data) { AddSend(ranks_.processes[rank], data, nullptr); }
  void Receive(int rank, Bytes data) { AddReceive(ranks_.processes[rank], data, nullptr); }
  // The user's buffer, if the message is exactly one, lets the debug build compare types.
  void SendToPeer(int rank, ConstBytes data, const ConstBuffer* typed = nullptr) {
    AddSend(peers_[rank], data, typed);
  }
  void ReceiveFromPeer(int rank, Bytes data, const ConstBuffer* typed = nullptr) {
    AddReceive(peers_[rank], data, typed);
  }

  void Await() { Add({Action::kAwait, 0, {}, {}, {}}); }
  void Copy(ConstBytes from, Bytes to);
  void Reduce(ConstBytes left, ConstBytes right, Bytes out) {
    Add({Action::kReduce, 0, left, right, out});
  }

  // Of the reduction; see there.
  size_t granularity = 0;
  bool is_commutative = false;
  bool is_exact = false;

 protected:
  virtual void Add(const Step& step) { steps_.push_back(step); }

  std::vector<Step> steps_;
  std::forward_list<ByteArray> scratch_;
  std::optional<std::pair<Count, Count>> unequal_copy_;  // The sizes of the first.

 private:
  void AddTransfer(Step step, [[maybe_unused]] const ConstBuffer* typed) {
    if constexpr (kChecked) {
      if (typed != nullptr) *step.typed = *typed;
    }
    Add(step);
  }
  void AddSend(int process, ConstBytes data, const ConstBuffer* typed) {
    AddTransfer({Action::kSend, process, data, {}, {}}, typed);
  }
  void AddReceive(int process, Bytes data, const ConstBuffer* typed) {
    AddTransfer({Action::kReceive, process, {}, {}, data}, typed);
  }

  Ranks ranks_;
  const std::span<const int> peers_;
};

}  // namespace limpid::mpi
