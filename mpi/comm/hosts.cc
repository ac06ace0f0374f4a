#include "mpi/comm/hosts.h"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>

namespace limpid::mpi {

std::optional<Hosts> Hosts::Of(std::span<const int> labels, int rank) {
  Hosts hosts;
  std::map<int, int> numbers;
  for (int other = 0; other < std::ssize(labels); ++other) {
    const auto [entry, is_new] = numbers.try_emplace(labels[other], numbers.size());
    hosts.host_of.push_back(entry->second);
    if (is_new) hosts.leaders.push_back(other);
    if (labels[other] == labels[rank]) hosts.neighbours.push_back(other);
  }
  if (numbers.size() <= 1 || numbers.size() == labels.size()) return std::nullopt;
  const auto each = static_cast<unsigned>(labels.size() / numbers.size());
  const auto is_in_place = [&](int other) {
    return hosts.host_of[other] == other / static_cast<int>(each);
  };
  if (std::has_single_bit(each) && labels.size() % each == 0 &&
      std::ranges::all_of(std::views::iota(0, static_cast<int>(labels.size())), is_in_place)) {
    hosts.block = static_cast<int>(each);
  }
  return hosts;
}

}  // namespace limpid::mpi
