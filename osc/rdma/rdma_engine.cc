#include "osc/rdma/rdma_engine.h"

#include <unistd.h>

#include <algorithm>

#include "base/library_lock.h"
#include "mpi/coll/internal.h"
#include "mpi/runtime/runtime.h"

namespace limpid::osc {
namespace {

using btl::RemoteMemory;
using Kind = RemoteMemory::Operation::Kind;

constexpr size_t kWord = sizeof(uint64_t);
constexpr size_t kAccumulateLock = 3;

// Nobody rings when a lock in another rank's memory is released, so its waiters poll.
void BackOff() {
  const Unlocked unlocked;
  usleep(20);
}

uint64_t WordAt(ConstBytes bytes, size_t index) {
  uint64_t word = 0;
  std::memcpy(&word, &bytes[index * kWord], kWord);
  return word;
}

bool IsOfAlignedWords(const Effect& effect, const Buffer& target, Count offset, size_t size) {
  if (effect.primitive != mpi::Primitive::kInt64 && effect.primitive != mpi::Primitive::kUint64)
    return false;
  bool aligned = true;
  target.ForEachRange(offset, static_cast<Count>(size), [&](Bytes range) {
    aligned = aligned && AddressOf(range.data()) % kWord == 0;
  });
  return aligned;
}

}  // namespace

// A batch for a scope. Its operations may outlast that.
class RdmaEngine::Lease : limpid::Pinned {
 public:
  Lease(RdmaEngine& engine, int target) {
    const auto is_free = [](const Batch& batch) { return !batch.is_taken && batch.pending == 0; };
    mpi::WaitUntil([&] {
      return (batch_ = std::ranges::find_if(engine.batches_, is_free)) != engine.batches_.end();
    });
    batch_->is_taken = true;
    batch_->target = target;
  }
  ~Lease() { batch_->is_taken = false; }

  Batch& batch() const { return *batch_; }
  Bytes room(size_t size) const { return Bytes(batch_->room).first(size); }
  void Await() const {
    mpi::WaitUntil([&] { return batch_->pending == 0; });
  }

 private:
  Batch* batch_ = nullptr;
};

// A word of a target's Control, with the operations of a std::atomic. Each waits for its result.
class RdmaEngine::Word {
 public:
  Word(RdmaEngine& engine, int target, size_t index)
      : engine_(engine), target_(target), index_(index) {}

  uint64_t load() const { return fetch_add(0); }
  uint64_t fetch_add(uint64_t amount) const { return Run(Kind::kFetchAndAdd, amount, 0); }
  uint64_t fetch_sub(uint64_t amount) const { return fetch_add(-amount); }
  bool compare_exchange_strong(uint64_t expected, uint64_t desired) const {
    return Run(Kind::kCompareAndSwap, expected, desired) == expected;
  }

 private:
  uint64_t Run(Kind kind, uint64_t operand, uint64_t replacement) const {
    const Lease lease(engine_, target_);
    const Exposure& exposure = engine_.exposures_[target_];
    ++lease.batch().pending;
    engine_.adapter_.Post(
        engine_.group_.Process(target_),
        {kind, lease.room(kWord), engine_.batches_registration_->local_key,
         exposure.control + index_ * kWord, exposure.control_key, operand, replacement},
        lease.batch());
    lease.Await();
    return WordAt(lease.room(kWord), 0);
  }

  RdmaEngine& engine_;
  int target_;
  size_t index_;
};

RdmaEngine::RdmaEngine(RemoteMemory& adapter, const mpi::Group& group, Bytes memory)
    : adapter_(adapter),
      group_(group),
      memory_registration_(memory.empty() ? nullptr
                                          : adapter.Register(memory, RemoteMemory::Access::kAll)),
      control_registration_(adapter.Register(BytesOf(control_), RemoteMemory::Access::kAll)),
      batches_registration_(adapter.Register(BytesOf(batches_), RemoteMemory::Access::kOwnWrite)) {}

std::unique_ptr<RdmaEngine> RdmaEngine::Create(mpi::Communicator& comm, Bytes memory) {
  RemoteMemory& adapter = *mpi::runtime().network.remote_memory();
  std::unique_ptr<RdmaEngine> engine(new RdmaEngine(adapter, comm.group(), memory));
  const auto any_path_is = [&](RemoteMemory::Path path) {
    return std::ranges::count_if(comm.group().members(),
                                 [&](int member) { return adapter.PathTo(member) == path; }) != 0;
  };
  mpi::WaitUntil([&] { return !any_path_is(RemoteMemory::Path::kOpening); });
  Exposure own{};
  if (!any_path_is(RemoteMemory::Path::kNone) && (memory.empty() || engine->memory_registration_) &&
      engine->control_registration_ && engine->batches_registration_) {
    own = {AddressOf(memory.data()), AddressOf(&engine->control_),
           memory.empty() ? 0 : engine->memory_registration_->remote_key,
           engine->control_registration_->remote_key};
  }
  engine->exposures_ = mpi::coll::Share(comm, own);
  if (std::ranges::count(engine->exposures_, Address{0}, &Exposure::control) != 0) return nullptr;
  return engine;
}

Engine::Ticket RdmaEngine::Issue(const Access& access) {
  const Buffer target(exposures_[access.rank].base + access.target.address(), access.target.count(),
                      access.target.type());
  const Effect& effect = access.effect;
  const bool copies = effect.kind == Effect::Kind::kPut || effect.kind == Effect::Kind::kGet;
  if (copies && TryCopyInPlace(access, target)) return 0;
  const Count chunk = access.ChunkSize();
  for (Count done = 0; done < access.size; done += chunk) {
    const size_t size = std::min(chunk, access.size - done);
    if (copies) {
      Copy(access, target, done, size);
      continue;
    }
    const ByteArray operand(effect.OperandSize(size));
    if (effect.has_operand()) access.operand.Pack(done, operand.bytes());
    if (IsOfAlignedWords(effect, target, done, size)) {
      ModifyWords(access, target, done, size, operand.bytes());
    } else {
      ModifyUnderLock(access, target, done, size, operand.bytes());
    }
  }
  return 0;
}

void RdmaEngine::PostRanges(Batch& batch, Kind kind, const Buffer& target, Count offset,
                            Bytes local, uint32_t key) {
  target.ForEachRange(offset, std::ssize(local), [&](Bytes range) {
    for (size_t done = 0; done < range.size();) {
      const Bytes part =
          local.first(std::min(range.size() - done, RemoteMemory::kLargestOperation));
      ++batch.pending;
      adapter_.Post(
          group_.Process(batch.target),
          {kind, part, key, AddressOf(range.data()) + done, exposures_[batch.target].base_key},
          batch);
      local = local.subspan(part.size());
      done += part.size();
    }
  });
}

// Pinning the origin's own memory pays only for much of it.
bool RdmaEngine::TryCopyInPlace(const Access& access, const Buffer& target) {
  const bool puts = access.effect.kind == Effect::Kind::kPut;
  const ConstBuffer& origin = puts ? access.operand : access.result;
  if (access.size < RemoteMemory::kWorthPinning || !origin.is_contiguous()) return false;
  const Bytes local = origin.Span().first(access.size);
  const Registration pinned = adapter_.Register(
      local, puts ? RemoteMemory::Access::kPeersRead : RemoteMemory::Access::kOwnWrite);
  if (!pinned) return false;
  const Lease lease(*this, access.rank);
  PostRanges(lease.batch(), puts ? Kind::kWrite : Kind::kRead, target, 0, local, pinned->local_key);
  lease.Await();
  return true;
}

void RdmaEngine::Copy(const Access& access, const Buffer& target, Count offset, size_t size) {
  const bool puts = access.effect.kind == Effect::Kind::kPut;
  const Lease lease(*this, access.rank);
  if (puts) access.operand.Pack(offset, lease.room(size));
  PostRanges(lease.batch(), puts ? Kind::kWrite : Kind::kRead, target, offset, lease.room(size),
             batches_registration_->local_key);
  if (puts) return;
  lease.Await();
  access.result.Unpack(offset, lease.room(size));
}

void RdmaEngine::ModifyUnderLock(const Access& access, const Buffer& target, Count offset,
                                 size_t size, ConstBytes operand) {
  const Word lock(*this, access.rank, kAccumulateLock);
  while (!lock.compare_exchange_strong(0, 1)) BackOff();
  {
    const Lease lease(*this, access.rank);
    const Bytes copy = lease.room(size);
    PostRanges(lease.batch(), Kind::kRead, target, offset, copy, batches_registration_->local_key);
    lease.Await();
    if (access.effect.fetches != 0) access.result.Unpack(offset, copy);
    access.effect.Apply(Buffer(copy), 0, size, operand);
    if (access.effect.has_operand())
      PostRanges(lease.batch(), Kind::kWrite, target, offset, copy,
                 batches_registration_->local_key);
    lease.Await();
  }
  lock.fetch_sub(1);
}

// A sum or a read is one fetch-and-add. Any other change guesses the old value, and swaps until the
// guess was right.
void RdmaEngine::ModifyWords(const Access& access, const Buffer& target, Count offset, size_t size,
                             ConstBytes operand) {
  const Effect& effect = access.effect;
  const bool swaps = effect.kind == Effect::Kind::kCompareAndSwap;
  const bool adds = !swaps && (effect.op == mpi::OpCode::kSum || effect.op == mpi::OpCode::kNoOp);
  struct Element {
    size_t index;
    Address address;
    uint64_t guess;
  };
  std::vector<Element> open;
  target.ForEachRange(offset, static_cast<Count>(size), [&](Bytes range) {
    for (size_t done = 0; done < range.size(); done += kWord)
      open.push_back({open.size(), AddressOf(range.data()) + done, swaps ? WordAt(operand, 1) : 0});
  });
  const Lease lease(*this, access.rank);
  const Bytes old = lease.room(size);
  while (!open.empty()) {
    for (const Element& element : open) {
      Operation operation{adds ? Kind::kFetchAndAdd : Kind::kCompareAndSwap,
                          old.subspan(element.index * kWord, kWord),
                          batches_registration_->local_key,
                          element.address,
                          exposures_[access.rank].base_key,
                          element.guess,
                          element.guess};
      if (adds && effect.has_operand()) operation.operand = WordAt(operand, element.index);
      if (!adds) {
        effect.Apply(Buffer(WritableBytesOf(operation.replacement)), 0, kWord,
                     operand.subspan(element.index * kWord, effect.OperandSize(kWord)));
      }
      ++lease.batch().pending;
      adapter_.Post(group_.Process(access.rank), operation, lease.batch());
    }
    lease.Await();
    if (adds || swaps) break;
    std::erase_if(
        open, [&](const Element& element) { return element.guess == WordAt(old, element.index); });
    for (Element& element : open) element.guess = WordAt(old, element.index);
  }
  if (effect.fetches != 0) access.result.Unpack(offset, old);
}

void RdmaEngine::CompleteRemotely(RankSpan targets) {
  mpi::WaitUntil([&] {
    return std::ranges::none_of(batches_, [&](const Batch& batch) {
      return batch.pending != 0 && !batch.is_taken && batch.target >= targets.begin &&
             batch.target < targets.end;
    });
  });
}

BasicTargetLock<RdmaEngine::Word> RdmaEngine::LockOf(int target) {
  return {{*this, target, 0}, {*this, target, 1}, {*this, target, 2}};
}

void RdmaEngine::RequestLock(int target, LockType type) {
  claims_[target] = LockOf(target).Request(type);
}

bool RdmaEngine::IsLockGranted(int target) {
  if (LockOf(target).TryAcquire(claims_[target])) return true;
  BackOff();
  mpi::runtime().network.node().Wake(mpi::runtime().job.rank());
  return false;
}

void RdmaEngine::ReleaseLock(int target, LockType type) {
  CompleteRemotely(RankSpan::Only(target));
  LockOf(target).Release(type);
}

}  // namespace limpid::osc
