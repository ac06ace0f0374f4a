#include "check/rma/unsafe_memory.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "base/descriptor.h"
#include "diag/code_address.h"

namespace limpid::check::rma {
namespace {

// Linux copies the mask before it rejects the request, which then has no effect.
int ErrorOfReading(Address page) {
  constexpr int kNoSuchRequest = -1;
  const int saved = errno;
  syscall(SYS_rt_sigprocmask, kNoSuchRequest, page, nullptr, sizeof(uint64_t));
  return std::exchange(errno, saved);
}

pid_t OwnProcess() {
  static const pid_t own = getpid();
  return own;
}

// The kernel loads a byte of each, as it would for write(2), without pinning the pages.
bool AreReadable(Address first, size_t pages) {
  std::array<iovec, 256> bytes;
  std::array<std::byte, bytes.size()> sink;
  for (size_t count = 0; pages != 0; pages -= count) {
    count = std::min(pages, bytes.size());
    for (size_t i = 0; i < count; ++i, first += PageSize()) bytes[i] = {PointerTo(first), 1};
    const iovec all{sink.data(), count};
    if (process_vm_writev(OwnProcess(), bytes.data(), count, &all, 1, 0) !=
        static_cast<ssize_t>(count))
      return false;
  }
  return true;
}

}  // namespace

ssize_t ReadSafely(ConstBytes from, std::byte* to) {
  const iovec local{to, from.size()};
  const iovec remote{PointerTo(AddressOf(from.data())), from.size()};
  const ssize_t size = process_vm_readv(OwnProcess(), &local, 1, &remote, 1, 0);
  return size < 0 && errno == EFAULT ? 0 : size;
}

bool IsReadable(ConstBytes range) {
  static const bool can_tell = !IsUnderValgrind() && ErrorOfReading(sizeof(uint64_t)) == EFAULT;
  const Address first = AddressOf(range.data()) & -PageSize();
  const size_t pages = (AddressOf(range.data()) + range.size() - 1 - first) / PageSize() + 1;
  if (!can_tell || first == 0) return false;
  if (pages > 2) return AreReadable(first, pages);
  return ErrorOfReading(first) == EINVAL &&
         (pages == 1 || ErrorOfReading(first + PageSize()) == EINVAL);
}

}  // namespace limpid::check::rma
