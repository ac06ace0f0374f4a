#pragma once

#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace limpid::tools {

// The launcher's standard output or error, which the ranks share.
class OutputSink {
 public:
  explicit OutputSink(int descriptor) : descriptor_(descriptor) {}

  // Starts a new line first if another writer has left one unfinished.
  void Write(const void* writer, std::string_view text);

  bool is_terminal() const;
  int error() const { return error_; }  // The errno of the first write that failed, or 0.

 private:
  const int descriptor_;
  const void* unfinished_ = nullptr;
  int error_ = 0;
};

// Passes a rank's output on in whole lines. A line longer than kMaxLine goes in pieces.
class LineForwarder {
 public:
  static constexpr size_t kMaxLine = 16 << 20;

  LineForwarder(Descriptor pipe, OutputSink& sink) : pipe_(std::move(pipe)), sink_(sink) {}

  int descriptor() const { return pipe_.get(); }  // Negative after the end.

  // Reads once, without waiting. Returns whether there may be more.
  bool Forward();

  // Forwards what the pipe holds now, at most.
  void Drain();

  // An unfinished line may be a prompt.
  bool has_partial_line() const { return !partial_.empty(); }
  void FlushPartialLine();

 private:
  Descriptor pipe_;
  OutputSink& sink_;
  std::string partial_;
};

}  // namespace limpid::tools
