#pragma once

#include <map>
#include <vector>

#include "base/bytes.h"
#include "base/pinned.h"

namespace limpid::memchecker {

class Loan;

// A loan's place among the ranges that are lent. Each step takes logarithmic time.
class Registration : Pinned {
 public:
  struct Entry {
    Address end;
    Loan* loan;
  };
  using Ranges = std::multimap<Address, Entry>;

  ~Registration() { Clear(); }

  // Some loan of that kind that shares a byte with `range`, or null.
  static Loan* FindReader(ConstBytes range);
  static Loan* FindWriter(ConstBytes range);

  void Add(ConstBytes range, Loan& loan, bool writes);
  void Clear();

 private:
  std::vector<std::pair<Ranges*, Ranges::iterator>> entries_;
};

}  // namespace limpid::memchecker
