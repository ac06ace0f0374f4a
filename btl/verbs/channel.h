#pragma once

#include <deque>
#include <vector>

#include "btl/transport.h"
#include "btl/verbs/device.h"

namespace limpid::btl::verbs {

// A reliable connection to one peer. A record is a send into one of the peer's slots. A sender
// holds a credit for each free slot; credits come back on records, or in messages of their own,
// for which two slots are kept spare. So no send ever finds the receiver not ready.
class Channel : Pinned {
 public:
  static constexpr uint32_t kSlots = 16;
  static constexpr uint32_t kMostOperations = 32;
  static constexpr uint32_t kMostCompletions = 3 * kSlots + kMostOperations;

  // Throws a Failure that names what is short.
  Channel(const Device& device, int peer);

  QueueAddress address() const { return device_.AddressOf(*queue_); }
  void Connect(const QueueAddress& peer) { device_.Connect(*queue_, peer); }

  // As in Transport.
  std::byte* Reserve();
  void Commit(Tag tag, size_t size);
  void Post(const RemoteMemory::Operation& operation, RemoteMemory::Completion& completion);

  static int PeerOf(const ibv_wc& completion) { return static_cast<int>(completion.wr_id >> 8); }
  // Takes note, and calls nobody.
  void OnCompletion(const ibv_wc& completion);
  // These return how many they passed on.
  int DeliverRecords(RecordSink& sink);
  int DeliverOperations();

  bool has_records_under_way() const { return records_sent_ != records_confirmed_; }

 private:
  enum class Work : uint8_t { kReceive, kRecord, kCredits, kOperation };

  struct Arrival {
    uint32_t size;
    uint32_t immediate;  // The tag, and above it credits.
  };
  struct Pending {
    RemoteMemory::Operation operation;
    RemoteMemory::Completion* completion;
  };

  std::byte* Slot(size_t index);
  void PostReceive(size_t slot);
  void PostSend(ibv_send_wr request, Work work, Bytes local, uint32_t key);
  void SendWithCredits(Tag tag, Bytes payload, Work work);
  void PostOperations();

  const Device& device_;
  const int peer_;
  std::vector<std::byte> slots_;  // For receiving, then for sending.
  std::unique_ptr<RemoteMemory::Registration> registration_;
  Owned<ibv_qp> queue_{nullptr, nullptr};

  uint32_t credits_;
  uint32_t credits_owed_ = 0;
  uint64_t records_sent_ = 0;
  uint64_t records_confirmed_ = 0;
  uint64_t slots_emptied_ = 0;
  std::deque<Arrival> arrivals_;

  // The first of them are complete, the next are posted, and the rest wait for room.
  std::deque<Pending> operations_;
  size_t operations_complete_ = 0;
  size_t operations_posted_ = 0;
};

}  // namespace limpid::btl::verbs
