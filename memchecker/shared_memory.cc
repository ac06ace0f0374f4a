#include "memchecker/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/descriptor.h"
#include "memchecker/shadow.h"

namespace limpid::memchecker {
namespace {

// Scanning this much takes about as long as finding what to scan.
constexpr size_t kLittle = 32 << 10;

int64_t PageFaults() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

}  // namespace

void SharedMemory::Refresh(ConstBytes memory) {
  if (memory.size() <= kLittle || (PageFaults() != page_faults_ && !FindTouchedPages(memory))) {
    MarkSharedMemoryDefined(memory);
    return;
  }
  size_t total = 0;
  for (const ConstBytes range : touched_) total += range.size();
  for (const ConstBytes range : touched_) {
    // The contents stay, and the next touch shows again.
    if (total > kLittle) madvise(PointerTo(AddressOf(range.data())), range.size(), MADV_DONTNEED);
    MarkSharedMemoryDefined(range);
  }
  if (total > kLittle) touched_.clear();
}

bool SharedMemory::FindTouchedPages(ConstBytes memory) {
  constexpr uint64_t kPresent = uint64_t{1} << 63;
  static std::array<uint64_t, 4096> entries;  // The library lock guards them.
  const Descriptor table(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  const size_t page = PageSize();
  const int64_t faults = PageFaults();
  touched_.clear();
  for (size_t done = 0; done < memory.size(); done += entries.size() * page) {
    const size_t count = std::min(entries.size(), RoundUp(memory.size() - done, page) / page);
    const auto place = static_cast<off_t>(AddressOf(&memory[done]) / page * sizeof(uint64_t));
    const auto bytes = static_cast<ssize_t>(count * sizeof(uint64_t));
    if (pread(table.get(), entries.data(), bytes, place) != bytes) return false;
    for (size_t i = 0; i < count; ++i) {
      if ((entries[i] & kPresent) == 0) continue;
      const ConstBytes rest = memory.subspan(done + i * page);
      const ConstBytes one = rest.first(std::min(page, rest.size()));
      if (!touched_.empty() && touched_.back().end() == one.begin()) {
        touched_.back() = {touched_.back().begin(), one.end()};
      } else {
        touched_.push_back(one);
      }
    }
  }
  page_faults_ = faults;
  return true;
}

}  // namespace limpid::memchecker
