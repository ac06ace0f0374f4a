#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// PMI's notation for the host of each rank: "(vector,(first host,hosts,ranks on each),...)",
// repeated as often as it takes.
namespace limpid::process_mapping {

inline constexpr std::string_view kKey = "PMI_process_mapping";

std::string Encode(std::span<const int> host_of_rank);
// Empty if the text is malformed.
std::vector<int> Decode(std::string_view text, int ranks);

}  // namespace limpid::process_mapping
