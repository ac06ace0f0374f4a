#pragma once

#include <forward_list>

#include "base/bytes.h"
#include "base/pinned.h"
#include "memchecker/footprint.h"

namespace limpid::memchecker {

class Loan;

// A loan's place among the ranges that are lent. A step takes constant time, however many there
// are, except that a search among far shorter ones takes time for its length.
class Registration : Pinned {
 public:
  ~Registration() { Clear(); }

  static bool Exists() { return total_ != 0; }

  // Some loan of that kind that shares a byte with `range`, or null.
  static Loan* FindReader(ConstBytes range, const Loan* but = nullptr) {
    return Find(false, range, but);
  }
  static Loan* FindWriter(ConstBytes range) { return Find(true, range, nullptr); }

  void Add(ConstBytes range, Loan& loan, bool writes);
  // As its first. Its many ranges are entered only once a search comes near them.
  void Add(const Footprint& footprint, Loan& loan, bool writes);
  void Clear() {
    if (first_.shelf != nullptr) RemoveEntries();
  }

 private:
  class Shelf;
  class Index;

  struct Entry {
    Address start;
    Address end;
    Loan* loan;
    Registration* outline_of;  // If it stands for a footprint with gaps.
    Shelf* shelf = nullptr;
    Entry* next;     // In its bucket.
    Entry** leader;  // What points to it there.
  };

  static Index& IndexOf(bool writes);
  static Loan* Find(bool writes, ConstBytes range, const Loan* but);
  void FillInOutline(Loan& loan, bool writes);
  void RemoveEntries();

  static inline size_t total_ = 0;  // Of those that have entries.

  const Footprint* outlined_ = nullptr;
  Entry first_;
  std::forward_list<Entry> others_;
};

}  // namespace limpid::memchecker
