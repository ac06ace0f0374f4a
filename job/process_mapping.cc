#include "job/process_mapping.h"

#include <algorithm>
#include <climits>

#include "base/text.h"

namespace limpid::process_mapping {
namespace {

constexpr std::string_view kOpening = "(vector,";

struct Block {
  int64_t first_host;
  int64_t hosts;
  int64_t ranks_each;
};

}  // namespace

std::string Encode(std::span<const int> host_of_rank) {
  std::vector<Block> blocks;
  for (auto run = host_of_rank.begin(); run != host_of_rank.end();) {
    const auto end = std::find_if(run, host_of_rank.end(), [&](int host) { return host != *run; });
    Block* last = blocks.empty() ? nullptr : &blocks.back();
    if (last != nullptr && last->first_host + last->hosts == *run &&
        last->ranks_each == end - run) {
      ++last->hosts;
    } else {
      blocks.push_back({*run, 1, end - run});
    }
    run = end;
  }
  std::string text(kOpening);
  for (const Block& block : blocks)
    text += Cat("(", block.first_host, ",", block.hosts, ",", block.ranks_each, "),");
  text.back() = ')';
  return text;
}

std::vector<int> Decode(std::string_view text, int ranks) {
  if (!text.starts_with(kOpening)) return {};
  std::string digits(text.substr(kOpening.size()));
  std::erase_if(digits, [](char letter) { return letter == '(' || letter == ')'; });
  std::vector<int64_t> numbers;
  for (const std::string_view word : Split(digits, ',')) {
    numbers.push_back(ParseInteger(word).value_or(-1));
    if (numbers.back() < (numbers.size() % 3 == 1 ? 0 : 1) || numbers.back() > INT_MAX / 2)
      return {};
  }
  if (numbers.empty() || numbers.size() % 3 != 0) return {};
  std::vector<int> hosts;
  for (size_t i = 0; std::ssize(hosts) < ranks; i = (i + 3) % numbers.size()) {
    const Block block{numbers[i], numbers[i + 1], numbers[i + 2]};
    for (int64_t n = 0; n < block.hosts * block.ranks_each && std::ssize(hosts) < ranks; ++n)
      hosts.push_back(static_cast<int>(block.first_host + n / block.ranks_each));
  }
  return hosts;
}

}  // namespace limpid::process_mapping
