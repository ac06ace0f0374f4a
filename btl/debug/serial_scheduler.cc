#include "btl/debug/serial_scheduler.h"

#include "base/error.h"
#include "base/hash.h"

namespace limpid::btl {

struct SerialScheduler::Seat {
  Doorbell bell;
  bool has_left;
};

// Only the rank whose turn it is writes here. A Seat for each rank follows.
struct SerialScheduler::Table {
  std::atomic<int> runner;
  std::atomic<bool> has_ended;
  int departed;
  uint64_t random;
  int64_t idle_turns;
};

SerialScheduler::SerialScheduler(Job& job, sm::Node& node, int64_t seed)
    : rank_(job.rank()), size_(job.size()) {
  if (!node.is_whole_job()) Fail("a simulation needs all ranks on one host");
  const size_t size = RoundUp(sizeof(Table) + size_ * sizeof(Seat), PageSize());
  uint64_t offset = rank_ == 0 ? node.Allocate(size) : 0;
  if (size_ > 1) {
    if (rank_ == 0) job.Put("limpid-turns", Cat(offset));
    job.Barrier();
    offset = ParseInteger(job.Get(0, "limpid-turns")).value_or(0);
  }
  mapping_ = node.Map(offset, size);
  table_ = reinterpret_cast<Table*>(mapping_.data());
  if (rank_ == 0) table_->random = seed;
  Await();
}

bool SerialScheduler::is_running() const { return !has_left_ && !table_->has_ended; }

SerialScheduler::Seat& SerialScheduler::SeatOf(int rank) const {
  return reinterpret_cast<Seat*>(table_ + 1)[rank];
}

void SerialScheduler::Yield(bool has_worked) {
  constexpr int64_t kIdleTurnsForEachRank = 5000;
  if (!is_running()) return;
  table_->idle_turns = has_worked ? 0 : table_->idle_turns + 1;
  if (table_->idle_turns > kIdleTurnsForEachRank * size_) {
    EndForAll("no fragment moves any more");
    return;
  }
  table_->random = Mix(table_->random, 1);
  if (has_worked && table_->random % 4 != 0) return;
  PassOn();
  Await();
}

void SerialScheduler::PassOn() {
  int next = 0;
  do {
    table_->random = Mix(table_->random, 2);
    next = static_cast<int>((table_->random >> 32) % size_);
  } while (SeatOf(next).has_left);
  table_->runner = next;
  SeatOf(next).bell.Ring();
}

void SerialScheduler::Await() const {
  const auto may_run = [&] { return table_->runner == rank_ || table_->has_ended; };
  Doorbell& bell = SeatOf(rank_).bell;
  while (!may_run()) {
    const Doorbell::Ticket ticket = bell.Arm();
    if (!may_run()) bell.Sleep(ticket, 1000);
  }
}

void SerialScheduler::Leave() {
  if (!is_running()) return;
  has_left_ = SeatOf(rank_).has_left = true;
  if (++table_->departed != size_) PassOn();
}

void SerialScheduler::EndForAll(std::string_view cause) {
  if (!is_running()) return;
  PrintDiagnostic(
      Cat("limpid: warning: the simulation ends, and the ranks run freely: ", cause, "\n"));
  table_->has_ended = true;
  for (int rank = 0; rank < size_; ++rank) SeatOf(rank).bell.Ring();
}

}  // namespace limpid::btl
