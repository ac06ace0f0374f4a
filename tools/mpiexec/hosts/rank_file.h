#pragma once

#include <string>
#include <vector>

namespace limpid::tools {

// A line of Open MPI's rank file, such as "rank 3=b slot=1:0-2".
struct RankPlace {
  std::string host;   // "+n2" is the job's third.
  std::string cores;  // As Binder takes them.
};

// By rank. Throws a Failure that names the bad line, or a rank that is missing.
std::vector<RankPlace> ReadRankFile(const std::string& path);

}  // namespace limpid::tools
