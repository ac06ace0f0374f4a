#pragma once

#include <infiniband/verbs.h>

#include <array>
#include <memory>
#include <string>

#include "base/shared_library.h"
#include "btl/remote_memory.h"
#include "job/parameters.h"

namespace limpid::btl::verbs {

// Owns an object of libibverbs.
template <class T>
using Owned = std::unique_ptr<T, int (*)(T*)>;

// How to reach one queue pair.
struct QueueAddress {
  std::array<uint8_t, 16> gid;
  uint32_t queue;
  uint16_t lid;
  uint8_t mtu;
  uint8_t reads_at_once;
};

// An active port of an adapter, with one completion queue for all connections.
class Device : Pinned {
 public:
  // Whether this host has any adapter. It loads nothing.
  static bool IsPresent();
  // Best called before any thread starts: afterwards, the loader loses memory over it.
  static void LoadDrivers();

  // Throws a Failure that names why no port can be used.
  Device(const Parameters& parameters, int completions);

  const std::string& name() const { return name_; }
  bool has_atomics() const { return attributes_.atomic_cap != IBV_ATOMIC_NONE; }
  size_t largest_message() const { return port_.max_msg_sz; }
  int completion_capacity() const { return completions_->cqe; }
  ibv_cq* completions() const { return completions_.get(); }

  // It is readable once a completion has followed RequestEvent, until TakeEvents.
  int event_descriptor() const { return channel_->fd; }
  void RequestEvent() const { ibv_req_notify_cq(completions(), 0); }
  bool TakeEvents() const;

  // Empty unless the adapter has said that it, or the port, is out of service.
  std::string TakeBreakdown() const;
  int breakdown_descriptor() const { return context_->async_fd; }

  // Null, with errno set, on failure.
  std::unique_ptr<RemoteMemory::Registration> Register(ConstBytes memory, int access) const;

  // These throw a Failure.
  Owned<ibv_qp> CreateQueuePair(uint32_t sends, uint32_t receives) const;
  void Connect(ibv_qp& queue, const QueueAddress& peer) const;
  QueueAddress AddressOf(const ibv_qp& queue) const;

 private:
  void OpenActivePort(const Parameters& parameters);
  int FindPartition(const Parameters& parameters) const;
  int ChooseGid(const Parameters& parameters) const;
  void Modify(ibv_qp& queue, ibv_qp_attr attributes, int mask) const;

  // Its providers keep state that nothing frees.
  static constexpr const char* kLibraryName = "libibverbs.so.1";

  const SharedLibrary library_{kLibraryName, SharedLibrary::Stay::kForEver};
  Owned<ibv_context> context_{nullptr, nullptr};
  Owned<ibv_pd> domain_{nullptr, nullptr};
  Owned<ibv_comp_channel> channel_{nullptr, nullptr};
  Owned<ibv_cq> completions_{nullptr, nullptr};
  std::string name_;
  ibv_device_attr attributes_{};
  ibv_port_attr port_{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  uint8_t port_number_ = 0;
  int gid_index_ = 0;
  uint16_t partition_index_ = 0;
  uint8_t service_level_ = 0;
  ibv_gid gid_{};
};

}  // namespace limpid::btl::verbs
