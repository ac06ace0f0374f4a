#include "tools/mpiexec/output.h"

#include <unistd.h>

#include <array>
#include <cerrno>

namespace limpid::tools {

void OutputSink::Write(const void* writer, std::string_view text) {
  if (text.empty() || error_ != 0) return;
  const bool interrupts = unfinished_ != nullptr && unfinished_ != writer;
  if ((interrupts && !WriteAll(descriptor_, "\n")) || !WriteAll(descriptor_, text)) error_ = errno;
  unfinished_ = text.ends_with('\n') ? nullptr : writer;
}

bool OutputSink::is_terminal() const { return isatty(descriptor_) != 0; }

bool LineForwarder::Forward() {
  if (!pipe_.is_open()) return false;
  std::array<char, 64 << 10> block;
  const ssize_t length = read(pipe_.get(), block.data(), block.size());
  if (length < 0 && (errno == EAGAIN || errno == EINTR)) return false;
  if (length <= 0) {
    FlushPartialLine();
    pipe_.Close();
    return false;
  }
  const std::string_view text(block.data(), length);
  const size_t whole = text.rfind('\n') + 1;
  if (whole != 0) {
    partial_ += text.substr(0, whole);
    FlushPartialLine();
  }
  partial_ += text.substr(whole);
  if (partial_.size() > kMaxLine) FlushPartialLine();
  return true;
}

void LineForwarder::Drain() {
  constexpr int kReadsOfLargestPipe = 17;  // A writer that lives on must not hold us here.
  for (int i = 0; i < kReadsOfLargestPipe && Forward(); ++i) {
  }
}

void LineForwarder::FlushPartialLine() {
  sink_.Write(this, partial_);
  partial_.clear();
}

}  // namespace limpid::tools
