#include "osc/direct/hardware_atomics.h"

#include <sched.h>

#include <mutex>

namespace limpid::osc {
namespace {

template <class Word>
void ApplyTo(Effect effect, std::byte* memory, const std::byte* operands, std::byte* result) {
  const std::atomic_ref word(*reinterpret_cast<Word*>(memory));
  Word operand = 0;
  Word old = 0;
  if (effect.has_operand()) std::memcpy(&operand, operands, sizeof operand);
  if (!effect.has_operand()) {
    old = word.load();
  } else if (effect.kind == Effect::Kind::kCompareAndSwap) {
    std::memcpy(&old, operands + sizeof operand, sizeof old);
    word.compare_exchange_strong(old, operand);
  } else if (effect.replaces()) {
    old = word.exchange(operand);
  } else if (effect.op == mpi::OpCode::kSum && effect.primitive <= mpi::Primitive::kUint64) {
    old = word.fetch_add(operand);
  } else {
    old = word.load();
    for (Word next = old;; next = old) {
      effect.Apply(WritableBytesOf(next), BytesOf(operand));
      if (word.compare_exchange_weak(old, next)) break;
    }
  }
  if (effect.fetches != 0) std::memcpy(result, &old, sizeof old);
}

}  // namespace

// This rank sets its flag and then reads the target's; Exclude does the reverse.
void HardwareAtomics::Apply(int target, Mutex& mutex, Effect effect, Bytes word,
                            const std::byte* operand, std::byte* result) {
  constexpr uint32_t kLongRun = 1024;
  State& state = states_[target];
  std::unique_lock lock(mutex, std::defer_lock);
  own_.is_operating = true;
  if (state.needs_mutex) {
    own_.is_operating.store(false, std::memory_order_release);
    lock.lock();
    if (++state.words_in_a_row == kLongRun) state.needs_mutex = false;
  }
  (word.size() == sizeof(uint32_t) ? ApplyTo<uint32_t> : ApplyTo<uint64_t>)(effect, word.data(),
                                                                            operand, result);
  own_.is_operating.store(false, std::memory_order_release);
}

void HardwareAtomics::Exclude(int target) {
  State& state = states_[target];
  state.words_in_a_row = 0;
  if (state.needs_mutex) return;
  state.needs_mutex = true;
  for (const State& other : states_) {
    while (other.is_operating) sched_yield();
  }
}

}  // namespace limpid::osc
