#pragma once

#include <map>
#include <vector>

#include "base/bytes.h"
#include "base/pinned.h"
#include "memchecker/footprint.h"

namespace limpid::memchecker {

class Loan;

// A loan's place among the ranges that are lent. Each step takes logarithmic time.
class Registration : Pinned {
 public:
  struct Entry {
    Address end;
    Loan* loan;
    Registration* outline_of = nullptr;  // If it stands for a footprint with gaps.
  };
  using Ranges = std::multimap<Address, Entry>;

  ~Registration() { Clear(); }

  // Some loan of that kind that shares a byte with `range`, or null.
  static Loan* FindReader(ConstBytes range, const Loan* but = nullptr);
  static Loan* FindWriter(ConstBytes range);

  void Add(ConstBytes range, Loan& loan, bool writes);
  // Its many ranges are entered only once a search comes near them.
  void Add(const Footprint& footprint, Loan& loan, bool writes);
  void Clear();

 private:
  static Loan* Find(bool writes, ConstBytes range, const Loan* but);
  void FillInOutline(Loan& loan, bool writes);

  const Footprint* outlined_ = nullptr;
  std::vector<std::pair<Ranges*, Ranges::iterator>> entries_;
};

}  // namespace limpid::memchecker
