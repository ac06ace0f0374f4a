#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace limpid::tools {

// The launcher's standard output or error, which the ranks share.
class OutputSink {
 public:
  explicit OutputSink(int descriptor) : descriptor_(descriptor) {}

  // Starts a new line first if another writer has left one unfinished.
  void Write(const void* writer, std::string_view text);
  // From now on, this is called now and then while a slow reader holds a write up.
  void WhileBlocked(std::function<void()> action) { while_blocked_ = std::move(action); }

  bool is_terminal() const;
  bool IsMidLine(const void* writer) const { return unfinished_ == writer; }
  int error() const { return error_; }  // The errno of the first write that failed, or 0.

 private:
  bool WritePatiently(std::string_view text) const;

  const int descriptor_;
  std::function<void()> while_blocked_;
  const void* unfinished_ = nullptr;
  int error_ = 0;
};

// Passes a rank's output on in whole lines. A line longer than kMaxLine goes in pieces.
class LineForwarder {
 public:
  static constexpr size_t kMaxLine = 16 << 20;

  // Each line gets `tag` in front. Unless `copy` is empty, that file is made, and gets the output
  // too; without a `sink`, only that.
  LineForwarder(OutputSink* sink, std::string tag, std::string copy);

  // Throws a Failure if the copy cannot be written.
  void Add(std::string_view text);

  // An unfinished line may be a prompt.
  bool has_partial_line() const { return !partial_.empty(); }
  void FlushPartialLine();

 private:
  void WriteCopy(int flags, std::string_view text) const;

  OutputSink* sink_;
  const std::string tag_;
  const std::string copy_;
  std::string partial_;
};

}  // namespace limpid::tools
