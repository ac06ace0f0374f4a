#include "base/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "base/error.h"

namespace limpid {

void Descriptor::Close() {
  if (is_open()) close(std::exchange(number_, -1));
}

Mapping::Mapping(const Descriptor& file, uint64_t offset, size_t size) : size_(size) {
  void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(),
                    static_cast<off_t>(offset));
  if (data == MAP_FAILED) FailWithErrno(Cat("map ", size, " bytes of shared memory"));
  data_ = static_cast<std::byte*>(data);
}

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, size_);
}

size_t PageSize() { return static_cast<size_t>(getpagesize()); }

bool WriteAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

std::optional<std::string> ReadFile(const std::string& path, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) return std::nullopt;
  std::string contents;
  std::array<char, 4096> block{};
  while (contents.size() <= limit) {
    const ssize_t length = read(file.get(), block.data(), block.size());
    if (length == 0) return contents;
    if (length > 0) {
      contents.append(block.data(), length);
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
  errno = EFBIG;
  return std::nullopt;
}

Descriptor TakeInheritedDescriptor(const char* variable) {
  const char* text = std::getenv(variable);
  if (text == nullptr) return {};
  const int64_t number = ParseInteger(text).value_or(-1);
  if (number < 0 || number > INT_MAX || fcntl(static_cast<int>(number), F_SETFD, FD_CLOEXEC) != 0) {
    Fail(variable, "=", text, " is not an open descriptor: a program between the launcher and ",
         "this rank must have closed it");
  }
  unsetenv(variable);
  return Descriptor(static_cast<int>(number));
}

}  // namespace limpid
