#include "btl/sm/cross_memory_copy.h"

#include <algorithm>

namespace limpid::btl::sm {
namespace {

// The kernel moves less than 2 GiB in one call.
constexpr size_t kMaxPerCall = size_t{1} << 30;

}  // namespace

void CrossMemoryCopy::Ranges::Append(std::byte* start, size_t size) {
  if (count != 0) {
    iovec& last = items[count - 1];
    if (static_cast<std::byte*>(last.iov_base) + last.iov_len == start) {
      last.iov_len += size;
      return;
    }
  }
  items[count++] = {start, size};
}

void CrossMemoryCopy::Add(Bytes local, Address remote) {
  while (!local.empty()) {
    if (local_.is_full() || remote_.is_full() || pending_ == kMaxPerCall) Submit();
    const size_t size = std::min(local.size(), kMaxPerCall - pending_);
    local_.Append(local.data(), size);
    remote_.Append(PointerTo(remote), size);
    pending_ += size;
    remote += size;
    local = local.subspan(size);
  }
}

void CrossMemoryCopy::Submit() {
  auto* copy = direction_ == Direction::kRead ? process_vm_readv : process_vm_writev;
  failed_ = failed_ || copy(process_, local_.items.data(), local_.count, remote_.items.data(),
                            remote_.count, 0) != static_cast<ssize_t>(pending_);
  local_.count = remote_.count = pending_ = 0;
}

bool CrossMemoryCopy::Finish() {
  if (pending_ != 0) Submit();
  return !failed_;
}

}  // namespace limpid::btl::sm
