#include "memchecker/loan_registry.h"

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "diag/debug/reporter.h"
#include "memchecker/loan.h"

namespace limpid::memchecker {
namespace {

// Ranges by the bit width of their size, which bounds how far before an address one can start.
using Index = std::map<int, Registration::Ranges>;
Index readers;
Index writers;

// A loan of more ranges is checked for overlaps only as far as this.
constexpr size_t kMostRanges = 65536;

const Registration::Entry* Search(const Index& index, ConstBytes range, const Loan* but) {
  const Address start = AddressOf(range.data());
  for (const auto& [width, ranges] : index) {
    if (ranges.empty()) continue;
    for (auto entry = ranges.lower_bound(start - std::min(start, Address{1} << width));
         entry != ranges.end() && entry->first < start + range.size(); ++entry) {
      if (entry->second.end > start && entry->second.loan != but) return &entry->second;
    }
  }
  return nullptr;
}

}  // namespace

Loan* Registration::Find(bool writes, ConstBytes range, const Loan* but) {
  while (const Entry* entry = Search(writes ? writers : readers, range, but)) {
    if (entry->outline_of == nullptr) return entry->loan;
    entry->outline_of->FillInOutline(*entry->loan, writes);
  }
  return nullptr;
}

Loan* Registration::FindReader(ConstBytes range, const Loan* but) {
  return Find(false, range, but);
}
Loan* Registration::FindWriter(ConstBytes range) { return Find(true, range, nullptr); }

void Registration::Add(const Footprint& footprint, Loan& loan, bool writes) {
  Add(footprint.Span(), loan, writes);
  if (footprint.is_contiguous()) return;
  outlined_ = &footprint;
  entries_.back().second->second.outline_of = this;
}

void Registration::FillInOutline(Loan& loan, bool writes) {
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
  Ranges& ranges = (writes ? writers : readers)[static_cast<int>(std::bit_width(range.size()))];
  const Address start = AddressOf(range.data());
  entries_.emplace_back(&ranges, ranges.emplace(start, Entry{start + range.size(), &loan}));
}

void Registration::Clear() {
  for (const auto& [ranges, entry] : entries_) ranges->erase(entry);
  entries_.clear();
}

}  // namespace limpid::memchecker
