#include "base/bytes.h"

#include <algorithm>

namespace limpid {

bool StallsStringCopy([[maybe_unused]] Address to, [[maybe_unused]] Address from) {
#ifdef __x86_64__
  return (to - from - 1) % 4096 < 31 && __builtin_cpu_is("amd");
#else
  return false;
#endif
}

void CopyManyBytes(std::byte* to, ConstBytes from) {
  const bool stalls = StallsStringCopy(AddressOf(to), AddressOf(from.data()));
  const size_t piece = stalls ? kLeastStringCopy - kCacheLine : from.size();
  for (size_t done = 0; done < from.size(); done += piece)
    std::memcpy(to + done, from.data() + done, std::min(piece, from.size() - done));
}

}  // namespace limpid
