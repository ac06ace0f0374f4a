#pragma once

#include <optional>
#include <string>

namespace limpid {

// How many processors' time this process's control groups allow it, rounded up. Nothing if they set
// no limit. `root` is what stands for "/".
std::optional<int> ProcessorQuota(const std::string& root = "");

}  // namespace limpid
