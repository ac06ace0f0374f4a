#pragma once

#include <optional>
#include <span>
#include <string_view>

// Where this process runs, from the kernel's files. hwloc is too heavy for a rank.
namespace limpid::hardware {

// By hwloc's names, from the largest to the smallest.
std::span<const std::string_view> ResourceTypes();

// If the process is bound inside one resource of the type, the lowest processor of that resource.
// Letter case does not count.
std::optional<int> ResourceThatHolds(std::string_view type);

}  // namespace limpid::hardware
