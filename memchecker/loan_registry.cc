#include "memchecker/loan_registry.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "base/recent_keys.h"
#include "base/text.h"
#include "diag/debug/reporter.h"
#include "memchecker/loan.h"

namespace limpid::memchecker {
namespace {

// A loan of more ranges is checked for overlaps only as far as this.
constexpr size_t kMostRanges = 65536;

}  // namespace

// Ranges that are shorter than a cell, hashed by the cell in which they start.
class Registration::Shelf {
 public:
  bool empty() const { return size_ == 0; }

  void Insert(Entry& entry, int cell_bits) {
    if (size_++ == 0) {
      cell_bits_ = cell_bits;
      low_ = entry.start;
      high_ = entry.end;
    }
    if (size_ > buckets_.size()) Grow();
    low_ = std::min(low_, entry.start);
    high_ = std::max(high_, entry.end);
    entry.shelf = this;
    Link(entry);
  }

  void Erase(Entry& entry) {
    *entry.leader = entry.next;
    if (entry.next != nullptr) entry.next->leader = entry.leader;
    entry.shelf = nullptr;
    if (--size_ == 0 && buckets_.size() > kMostIdleBuckets) buckets_ = std::vector<Entry*>();
  }

  const Entry* Search(Address start, Address end, const Loan* but) {
    if (end <= low_ || high_ <= start) return nullptr;
    const Address first_cell = std::max(start >> cell_bits_, (low_ >> cell_bits_) + 1) - 1;
    const size_t cells = ((std::min(end, high_) - 1) >> cell_bits_) - first_cell + 1;
    const bool takes_all = cells > buckets_.size();
    for (size_t i = 0; i < (takes_all ? buckets_.size() : cells); ++i) {
      for (const Entry* entry = takes_all ? buckets_[i] : BucketOf(first_cell + i);
           entry != nullptr; entry = entry->next) {
        if (entry->start < end && start < entry->end && entry->loan != but) return entry;
      }
    }
    return nullptr;
  }

 private:
  static constexpr size_t kLeastBuckets = 16;
  static constexpr size_t kMostIdleBuckets = 1024;

  Entry*& BucketOf(Address cell) { return buckets_[KeyOf(cell) >> shift_]; }

  void Link(Entry& entry) {
    Entry*& first = BucketOf(entry.start >> cell_bits_);
    entry.next = first;
    entry.leader = &first;
    if (first != nullptr) first->leader = &entry.next;
    first = &entry;
  }

  [[gnu::noinline]] void Grow() {
    const size_t count = std::max(kLeastBuckets, 4 * buckets_.size());
    shift_ = std::countl_zero(count) + 1;
    for (Entry* entry : std::exchange(buckets_, std::vector<Entry*>(count))) {
      while (entry != nullptr) Link(*std::exchange(entry, entry->next));
    }
  }

  size_t size_ = 0;
  int cell_bits_ = 0;
  int shift_ = 0;
  // Around all ranges since it was last empty.
  Address low_ = 0;
  Address high_ = 0;
  std::vector<Entry*> buckets_;
};

// A shelf for each bit width of a size.
class Registration::Index {
 public:
  void Insert(Entry& entry) {
    constexpr size_t kShortest = 31;
    const int width = std::min<int>(std::bit_width((entry.end - entry.start) | kShortest), 63);
    in_use_ |= uint64_t{1} << width;
    shelves_[width].Insert(entry, width);
  }

  const Entry* Search(ConstBytes range, const Loan* but) {
    const Address start = AddressOf(range.data());
    for (uint64_t rest = in_use_; rest != 0; rest &= rest - 1) {
      Shelf& shelf = shelves_[std::countr_zero(rest)];
      if (shelf.empty()) {
        in_use_ &= ~(rest & -rest);
      } else if (const Entry* entry = shelf.Search(start, start + range.size(), but)) {
        return entry;
      }
    }
    return nullptr;
  }

  static Index readers;
  static Index writers;

 private:
  uint64_t in_use_ = 0;  // A bit for each shelf that may hold something.
  std::array<Shelf, 64> shelves_;
};

Registration::Index Registration::Index::readers;
Registration::Index Registration::Index::writers;

Registration::Index& Registration::IndexOf(bool writes) {
  return writes ? Index::writers : Index::readers;
}

Loan* Registration::Find(bool writes, ConstBytes range, const Loan* but) {
  while (const Entry* entry = IndexOf(writes).Search(range, but)) {
    if (entry->outline_of == nullptr) return entry->loan;
    entry->outline_of->FillInOutline(*entry->loan, writes);
  }
  return nullptr;
}

void Registration::Add(const Footprint& footprint, Loan& loan, bool writes) {
  Add(footprint.Span(), loan, writes);
  if (footprint.is_contiguous()) return;
  outlined_ = &footprint;
  first_.outline_of = this;
}

[[gnu::noinline]] void Registration::FillInOutline(Loan& loan, bool writes) {
  Clear();
  size_t ranges = 0;
  outlined_->ForEach(0, outlined_->size(), [&](Bytes range, size_t) {
    if (ranges++ < kMostRanges) Add(range, loan, writes);
  });
  if (ranges > kMostRanges) {
    NoteUnchecked(Cat("overlaps with a pending buffer, past its first ", kMostRanges, " pieces"),
                  loan.posted());
  }
}

void Registration::Add(ConstBytes range, Loan& loan, bool writes) {
  const bool is_first = first_.shelf == nullptr;
  total_ += is_first ? 1 : 0;
  Entry& entry = is_first ? first_ : others_.emplace_front();
  entry.start = AddressOf(range.data());
  entry.end = entry.start + range.size();
  entry.loan = &loan;
  entry.outline_of = nullptr;
  IndexOf(writes).Insert(entry);
}

void Registration::RemoveEntries() {
  --total_;
  first_.shelf->Erase(first_);
  for (; !others_.empty(); others_.pop_front()) others_.front().shelf->Erase(others_.front());
}

}  // namespace limpid::memchecker
