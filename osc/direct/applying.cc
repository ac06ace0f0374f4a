#include "osc/direct/applying.h"

#include <mutex>

#include "base/processor.h"
#include "btl/sm/cross_memory_copy.h"

namespace limpid::osc {
namespace {

using btl::sm::CrossMemoryCopy;
using mpi::Blocks;
using Records = std::span<const Batch::Record>;
using Scratch = std::array<std::byte, kMaxChunk>;

[[gnu::always_inline]] inline void Copy(const Blocks& to, const Blocks& from) {
  from.count == 1 ? CopyFewBytes(PointerTo(to.address), BytesAt(from.address, from.size))
                  : mpi::CopyBlocks(to, from);
}

void CombineHere(Effect effect, const Blocks& blocks, const std::byte* operand) {
  constexpr Count kWorthACall = 256;
  const auto combine = [&](Bytes memory) {
    effect.Apply(memory, {operand, effect.OperandSize(memory.size())});
    operand += memory.size();
  };
  if (blocks.count == 1 || blocks.stride == blocks.size) {
    combine(BytesAt(blocks.address, blocks.count * blocks.size));
  } else if (blocks.size >= kWorthACall) {
    for (Count i = 0; i < blocks.count; ++i) combine(BytesAt(blocks.At(i), blocks.size));
  } else {
    Scratch scratch;
    const Count each = std::ssize(scratch) / blocks.size;
    for (Count done = 0; done < blocks.count; done += each) {
      const Blocks some = blocks.Part(done, each);
      mpi::CopyBlocks(some.PackedAt(scratch.data()), some);
      combine(Bytes(scratch).first(some.count * some.size));
      mpi::CopyBlocks(some, some.PackedAt(scratch.data()));
    }
  }
}

// The kernel takes far longer for a block than for a short gap, in which no page can be missing.
bool ReadWithGaps(pid_t target, const Blocks& blocks, std::byte* packed) {
  static std::array<std::byte, 32 << 10> span;  // The library lock guards it.
  const Count each = std::ssize(span) / blocks.stride;
  for (Count done = 0; done < blocks.count; done += each) {
    Blocks some = blocks.Part(done, each);
    CrossMemoryCopy copy(target, CrossMemoryCopy::Direction::kRead);
    copy.Add(Bytes(span).first((some.count - 1) * some.stride + some.size), some.address);
    if (!copy.Finish()) return false;
    some.address = AddressOf(span.data());
    mpi::CopyBlocks(some.PackedAt(packed + done * some.size), some);
  }
  return true;
}

bool CopyAcross(CrossMemoryCopy::Direction direction, pid_t target, Records records,
                const std::byte* packed) {
  constexpr Count kLongestShortStride = 1024;
  constexpr Count kFewBlocks = 8;
  CrossMemoryCopy copy(target, direction);
  Address next = AddressOf(packed);
  for (const Batch::Record& record : records) {
    const Blocks blocks = record.blocks();
    if (direction == CrossMemoryCopy::Direction::kRead && blocks.count > kFewBlocks &&
        blocks.stride <= kLongestShortStride) {
      if (!ReadWithGaps(target, blocks, PointerTo(next))) return false;
    } else {
      for (Count i = 0; i < blocks.count; ++i)
        copy.Add(BytesAt(next + i * blocks.size, blocks.size), blocks.At(i));
    }
    next += record.bytes();
  }
  return copy.Finish();
}

// Accumulates go together only if none depends on another's result.
bool GoTogether(const Batch::Record& last, const Batch::Record& next) {
  return last.effect == next.effect && last.effect.kind != Effect::Kind::kCompareAndSwap &&
         (!last.effect.is_atomic() || next.address >= last.blocks().At(last.count - 1) + last.size);
}

bool ApplyTogether(const BatchContents& run, size_t size, pid_t target, Mutex& mutex) {
  using enum CrossMemoryCopy::Direction;
  static std::array<std::byte, Batch::kMostData> copy;  // The library lock guards it.
  const Effect effect = run.records.front().effect;
  std::unique_lock<Mutex> lock;
  if (effect.is_atomic()) lock = std::unique_lock(mutex);
  if (effect.fetches != 0 && !CopyAcross(kRead, target, run.records, run.results)) return false;
  if (!effect.has_operand()) return true;
  if (effect.replaces()) return CopyAcross(kWrite, target, run.records, run.operands);
  if (effect.fetches != 0) {
    CopyBytes(copy.data(), {run.results, size});
  } else if (!CopyAcross(kRead, target, run.records, copy.data())) {
    return false;
  }
  effect.Apply(Bytes(copy).first(size), {run.operands, effect.OperandSize(size)});
  return CopyAcross(kWrite, target, run.records, copy.data());
}

}  // namespace

void ApplyHere(BatchContents batch, Mutex* mutex) {
  std::unique_lock<Mutex> lock;
  for (const Batch::Record& record : batch.records) {
    const Effect effect = record.effect;
    const Blocks blocks = record.blocks();
    if (effect.is_atomic() && !lock && mutex != nullptr) lock = std::unique_lock(*mutex);
    // The origin's core has these lines, and small moves would fetch them one by one.
    for (size_t line = 0; blocks.count > 1 && line < std::min(record.bytes(), kMaxChunk);
         line += kCacheLine) {
      if (effect.has_operand()) PrefetchToRead(batch.operands + line);
      if (effect.fetches != 0) PrefetchToWrite(batch.results + line);
    }
    if (effect.fetches != 0) {
      Copy(blocks.PackedAt(batch.results), blocks);
      batch.results += record.bytes();
    }
    if (!effect.has_operand()) continue;
    if (effect.replaces()) {
      Copy(blocks, blocks.PackedAt(batch.operands));
    } else {
      CombineHere(effect, blocks, batch.operands);
    }
    batch.operands += effect.OperandSize(record.bytes());
  }
}

bool ApplyAcross(BatchContents batch, pid_t target, Mutex& mutex) {
  for (Records rest = batch.records; !rest.empty(); rest = rest.subspan(batch.records.size())) {
    size_t count = 1;
    size_t size = rest[0].bytes();
    for (; count < rest.size() && GoTogether(rest[count - 1], rest[count]); ++count)
      size += rest[count].bytes();
    batch.records = rest.first(count);
    if (!ApplyTogether(batch, size, target, mutex)) return false;
    batch.operands += rest[0].effect.OperandSize(size);
    if (rest[0].effect.fetches != 0) batch.results += size;
  }
  return true;
}

}  // namespace limpid::osc
