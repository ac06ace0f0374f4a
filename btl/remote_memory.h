#pragma once

#include <cstdint>
#include <memory>

#include "base/bytes.h"

namespace limpid::btl {

// What a transport offers if its hardware can reach a peer's memory without the peer. Memcheck
// sees none of it, so it is not for a process that runs under Memcheck.
class RemoteMemory {
 public:
  static constexpr size_t kLargestOperation = size_t{1} << 30;
  // Below this size, copying through pinned buffers is cheaper.
  static constexpr int64_t kWorthPinning = 64 << 10;

  // Pins memory for as long as it exists. Nothing is cached, so none can be stale.
  class Registration {
   public:
    virtual ~Registration() = default;

    uint32_t local_key = 0;
    uint32_t remote_key = 0;
  };

  class Completion {
   public:
    // Runs inside progress. It may destroy this object.
    virtual void OnComplete() = 0;

   protected:
    ~Completion() = default;
  };

  struct Operation {
    // The atomic ones work on 8 aligned bytes, and leave the old value in `local`.
    enum class Kind : uint8_t { kRead, kWrite, kFetchAndAdd, kCompareAndSwap };

    Kind kind;
    Bytes local;
    uint32_t local_key;
    Address remote;
    uint32_t remote_key;
    uint64_t operand = 0;  // What is added, or compared with.
    uint64_t replacement = 0;
  };

  enum class Path : uint8_t { kOpening, kOpen, kNone };
  enum class Access : uint8_t { kPeersRead, kOwnWrite, kAll };

  // Starts to open it if need be, which takes the peer's progress. The peer may be this rank.
  virtual Path PathTo(int peer) = 0;
  virtual bool has_atomics() const = 0;

  // Null if the memory cannot be pinned.
  virtual std::unique_ptr<Registration> Register(ConstBytes memory, Access access) = 0;

  // Over an open path. Operations on one peer complete in order.
  virtual void Post(int peer, const Operation& operation, Completion& completion) = 0;

 protected:
  ~RemoteMemory() = default;
};

}  // namespace limpid::btl
