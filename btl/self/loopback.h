#pragma once

#include <array>

#include "btl/fragment_pool.h"
#include "btl/transport.h"

namespace limpid::btl::self {

// Carries records from a rank to itself. They wait for Poll, so that sending runs no callback.
class Loopback final : public Transport {
 public:
  Loopback(int rank, FragmentPool& pool) : rank_(rank), pool_(pool) {}

  std::byte* Reserve(int peer, size_t size) override;
  void Commit(int peer, Tag tag, size_t size) override;
  int Poll(RecordSink& sink) override;

  bool empty() const { return taken_ == committed_; }

 private:
  struct Record {
    Fragment storage;
    size_t size = 0;
    Tag tag = 0;
  };

  Record& At(size_t position) { return queue_[position % queue_.size()]; }

  const int rank_;
  FragmentPool& pool_;
  std::array<Record, 32> queue_;
  size_t committed_ = 0;
  size_t taken_ = 0;
};

}  // namespace limpid::btl::self
