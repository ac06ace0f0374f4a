#pragma once

#include <array>
#include <vector>

#include "btl/sm/node.h"
#include "osc/access.h"

namespace limpid::osc {

// Accesses to the memory of one rank of this host, gathered to be done together. If it is private,
// that rank does them if it assists, and otherwise cross-memory attach. They take effect in order.
class Batch : Pinned {
 public:
  static constexpr size_t kMostData = 32 << 10;  // Of operands and results together.
  static constexpr size_t kMostRecords = 2048;

  // The operands and results of a batch's records follow each other in two streams.
  struct Record {
    mpi::Blocks blocks() const { return {address, count, stride, size}; }
    size_t bytes() const { return size_t{size} * count; }

    Address address;
    int32_t stride;
    Effect effect;
    uint32_t size;
    uint32_t count;
  };

  // Before this rank creates a window.
  static void OfferAssistance();

  // Takes all of a contiguous access, or returns false.
  [[gnu::always_inline]] bool TryAdd(Effect effect, Address target, size_t size,
                                     const std::byte* operand, std::byte* result) {
    const size_t operand_size = effect.OperandSize(size);
    if (record_count_ == kMostRecords || operand_size + (effect.fetches != 0 ? size : 0) > room())
      return false;
    AddBlock(effect, target, size);
    CopyFewBytes(operands_.data() + operand_size_, {operand, operand_size});
    operand_size_ += operand_size;
    if (effect.fetches != 0) {
      fetches_.push_back({AddressOf(result), size});
      result_size_ += size;
    }
    return true;
  }

  // Takes as much of `access` as fits, from the packed byte `offset` on, and returns its size.
  // No element of an accumulate has a gap.
  Count AddPart(const Access& access, const Buffer& target, Count offset);

  // Does the accesses, delivers their results, and is then empty. Returns false if the target's
  // memory was not all mapped.
  [[nodiscard]] bool Run(btl::sm::Node& node, int process);
  // The same for memory that this rank has mapped. The caller excludes other accumulates.
  void RunHere();

 private:
  struct Fetch {
    Address address;
    size_t size;
    mpi::Ref<mpi::Datatype> type = {};  // Null if it is contiguous.
    Count count = 0;
    Count offset = 0;
  };

  size_t room() const { return kMostData - operand_size_ - result_size_; }

  // Like a datatype, the last record grows if the block continues its pattern.
  [[gnu::always_inline]] void AddBlock(Effect effect, Address address, size_t size) {
    ++blocks_;
    if (record_count_ != 0) {
      Record& last = records_[record_count_ - 1];
      const Address step = address - last.blocks().At(last.count - 1);
      if (last.size == size && last.effect == effect && step >= size && step <= INT32_MAX &&
          (last.count == 1 || static_cast<int32_t>(step) == last.stride) &&
          effect.kind != Effect::Kind::kCompareAndSwap) {
        last.stride = static_cast<int32_t>(step);
        ++last.count;
        return;
      }
    }
    records_[record_count_++] = {address, 0, effect, static_cast<uint32_t>(size), 1};
  }

  Count AddBlocks(Effect effect, const mpi::Blocks& blocks);
  bool TryAssisted(btl::sm::Node& node, int process);
  void Deliver(const std::byte* results);
  void Clear();

  size_t record_count_ = 0;
  size_t operand_size_ = 0;
  size_t result_size_ = 0;
  int64_t blocks_ = 0;
  std::vector<Fetch> fetches_;
  union {  // Left as it is found, so that its pages cost nothing until they are used.
    std::array<Record, kMostRecords> records_;
  };
  std::array<std::byte, kMostData> operands_;

 public:
  Batch() {}  // NOLINT(modernize-use-equals-default): the union has no default.
};

}  // namespace limpid::osc
