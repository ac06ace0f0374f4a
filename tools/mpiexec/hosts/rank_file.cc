#include "tools/mpiexec/hosts/rank_file.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/settings_file.h"

namespace limpid::tools {

std::vector<RankPlace> ReadRankFile(const std::string& path) {
  std::map<int64_t, RankPlace> by_rank;
  ForEachSettingLine(path, "rank file", [&](std::string_view line, std::string_view source) {
    std::string spaced = Lowercase(line);
    std::ranges::replace_if(spaced, [](char each) { return each == '=' || each == '\t'; }, ' ');
    const std::vector<std::string_view> words = Split(spaced, ' ');
    const int64_t rank = words.size() == 5 ? ParseInteger(words[1]).value_or(-1) : -1;
    if (rank < 0 || words[0] != "rank" || (words[3] != "slot" && words[3] != "slots"))
      Fail(source, ": expected rank N=HOST slot=CORES, not '", line, "'");
    if (!by_rank.try_emplace(rank, RankPlace{std::string(words[2]), std::string(words[4])}).second)
      Fail(source, ": rank ", rank, " has a place already");
  });
  std::vector<RankPlace> places;
  for (const auto& [rank, place] : by_rank) {
    if (rank != std::ssize(places)) Fail(path, " has no line for rank ", places.size());
    places.push_back(place);
  }
  if (places.empty()) Fail(path, " places no rank");
  return places;
}

}  // namespace limpid::tools
