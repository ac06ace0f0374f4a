#include "mpi/coll/steps.h"

#include <algorithm>

namespace limpid::mpi {

Steps::Among::Among(Steps& steps, std::span<const int> ranks) : steps_(steps), all_(steps.ranks_) {
  for (const int rank : ranks) processes_.push_back(all_.processes[rank]);
  const auto own = std::ranges::find(ranks, all_.own) - ranks.begin();
  steps.ranks_ = {processes_, static_cast<int>(own), nullptr};
}

void Steps::Copy(ConstBytes from, Bytes to) {
  if (!unequal_copy_ && from.size() != to.size())
    unequal_copy_ = {std::ssize(from), std::ssize(to)};
  if (from.data() == to.data()) return;
  Add({Action::kCopy, 0, from.first(std::min(from.size(), to.size())), {}, to});
}

}  // namespace limpid::mpi
