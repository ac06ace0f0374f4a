#include "tools/agent/link.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/error.h"

namespace limpid::tools {
namespace {

constexpr size_t kLongestLine = 64 << 10;
constexpr int64_t kLargestFrame = 64 << 20;

}  // namespace

Link::Link(Descriptor input, Descriptor output)
    : input_(std::move(input)), output_(std::move(output)) {
  for (const int descriptor : {input_.get(), output_.get()}) fcntl(descriptor, F_SETFL, O_NONBLOCK);
}

void Link::Send(Frame::Kind kind, int64_t number, std::string_view text) {
  SendLine(Cat(std::string(1, static_cast<char>(kind)), " ", number, " ", text.size()));
  SendLine(text);
}

void Link::SendLine(std::string_view line) { unsent_.append(line).push_back('\n'); }

void Link::Flush() {
  if (unsent_.empty() || !output_.is_open()) return;
  const ssize_t sent = write(output_.get(), unsent_.data(), unsent_.size());
  if (sent > 0) unsent_.erase(0, sent);
  if (sent < 0 && errno != EAGAIN && errno != EINTR) unsent_.clear();  // Receive will tell.
}

bool Link::Receive() {
  received_.erase(0, std::exchange(taken_, 0));
  static std::array<char, 256 << 10> block;  // The stack may be smaller.
  const ssize_t length = read(input_.get(), block.data(), block.size());
  if (length > 0) received_.append(block.data(), length);
  return length > 0 || (length < 0 && (errno == EAGAIN || errno == EINTR));
}

std::optional<std::string> Link::TakeLine() {
  const size_t end = received_.find('\n', taken_);
  if (std::min(end, received_.size()) - taken_ > kLongestLine)
    Fail("it sent a line of over ", kLongestLine, " bytes");
  if (end == std::string::npos) return std::nullopt;
  const size_t start = std::exchange(taken_, end + 1);
  return received_.substr(start, end - start);
}

std::optional<Frame> Link::TakeFrame() {
  const size_t start = taken_;
  const std::optional<std::string> header = TakeLine();
  if (!header) return std::nullopt;
  const std::vector<std::string_view> words = Split(*header, ' ');
  const int64_t size = words.size() == 3 ? ParseInteger(words[2]).value_or(-1) : -1;
  if (size < 0 || size > kLargestFrame || words[0].size() != 1)
    Fail("it sent '", header->substr(0, 80), "' where a message was due");
  if (received_.size() - taken_ <= static_cast<size_t>(size)) {
    taken_ = start;
    return std::nullopt;
  }
  const size_t text = std::exchange(taken_, taken_ + size + 1);
  return Frame{static_cast<Frame::Kind>(words[0][0]), ParseInteger(words[1]).value_or(0),
               received_.substr(text, size)};
}

bool Silence::Exceeds(int64_t seconds) {
  const int64_t now = Now();
  if (last_look_ != 0) length_ += std::min(now - last_look_, kMillisecond * 2 * kTickMilliseconds);
  last_look_ = now;
  return length_ > seconds * kSecond;
}

}  // namespace limpid::tools
