#include "tools/mpiexec/ranks/output.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <climits>

#include "base/descriptor.h"
#include "base/error.h"

namespace limpid::tools {

void OutputSink::Write(const void* writer, std::string_view text) {
  if (text.empty() || error_ != 0) return;
  const bool interrupts = unfinished_ != nullptr && unfinished_ != writer;
  if ((interrupts && !WritePatiently("\n")) || !WritePatiently(text)) error_ = errno;
  unfinished_ = text.ends_with('\n') ? nullptr : writer;
}

bool OutputSink::WritePatiently(std::string_view text) const {
  if (!while_blocked_) return WriteAll(descriptor_, text);
  constexpr int kMilliseconds = 100;
  while (!text.empty()) {
    while_blocked_();
    pollfd writable{descriptor_, POLLOUT, 0};
    if (poll(&writable, 1, kMilliseconds) <= 0) continue;
    const std::string_view part = text.substr(0, PIPE_BUF);  // That much fits without waiting.
    if (!WriteAll(descriptor_, part)) return false;
    text.remove_prefix(part.size());
  }
  return true;
}

bool OutputSink::is_terminal() const { return isatty(descriptor_) != 0; }

LineForwarder::LineForwarder(OutputSink* sink, std::string tag, std::string copy)
    : sink_(sink), tag_(std::move(tag)), copy_(std::move(copy)) {
  WriteCopy(O_TRUNC, "");
}

// It is open only for the moment, since a large job has more files than descriptors.
void LineForwarder::WriteCopy(int flags, std::string_view text) const {
  if (copy_.empty()) return;
  const Descriptor file(open(copy_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666));
  if (!file.is_open() || !WriteAll(file.get(), text)) FailWithErrno("write " + copy_);
}

void LineForwarder::Add(std::string_view text) {
  const size_t whole = text.rfind('\n') + 1;
  if (whole != 0) {
    partial_ += text.substr(0, whole);
    FlushPartialLine();
  }
  partial_ += text.substr(whole);
  if (partial_.size() > kMaxLine) FlushPartialLine();
  if (sink_ != nullptr) WriteCopy(O_APPEND, text);
}

void LineForwarder::FlushPartialLine() {
  std::string text = std::exchange(partial_, {});
  if (!tag_.empty()) {
    bool starts_line = sink_ == nullptr || !sink_->IsMidLine(this);
    for (const char letter : std::exchange(text, {})) {
      if (std::exchange(starts_line, letter == '\n')) text += tag_;
      text += letter;
    }
  }
  if (sink_ != nullptr) {
    sink_->Write(this, text);
  } else if (!text.empty()) {
    WriteCopy(O_APPEND, text);
  }
}

}  // namespace limpid::tools
