#include "base/memory_map.h"

#include <algorithm>
#include <charconv>

#include "base/descriptor.h"
#include "base/text.h"

namespace limpid {

std::vector<MappedRegion> MemoryMapOf(std::string_view process) {
  const std::string text = ReadFile(Cat("/proc/", process, "/maps"), 64 << 20).value_or("");
  std::vector<MappedRegion> regions;
  // "START-END rwxp OFFSET DEVICE INODE PATH"
  for (const std::string_view line : Split(text, '\n')) {
    MappedRegion& region = regions.emplace_back();
    const char* dash = std::from_chars(line.begin(), line.end(), region.start, 16).ptr;
    const char* space = std::from_chars(dash + 1, line.end(), region.end, 16).ptr;
    region.is_writable = space[2] == 'w';
    region.is_shared = space[4] == 's';
    region.path = line.substr(std::min(line.find('/'), line.size()));
  }
  return regions;
}

}  // namespace limpid
