#include "memchecker/loan_registry.h"

#include <algorithm>
#include <bit>

namespace limpid::memchecker {
namespace {

// Ranges by the bit width of their size, which bounds how far before an address one can start.
using Index = std::map<int, Registration::Ranges>;
Index readers;
Index writers;

Loan* Find(const Index& index, ConstBytes range) {
  const Address start = AddressOf(range.data());
  for (const auto& [width, ranges] : index) {
    for (auto entry = ranges.lower_bound(start - std::min(start, Address{1} << width));
         entry != ranges.end() && entry->first < start + range.size(); ++entry) {
      if (entry->second.end > start) return entry->second.loan;
    }
  }
  return nullptr;
}

}  // namespace

Loan* Registration::FindReader(ConstBytes range) { return Find(readers, range); }
Loan* Registration::FindWriter(ConstBytes range) { return Find(writers, range); }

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
