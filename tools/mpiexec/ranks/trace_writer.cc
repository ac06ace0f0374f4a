#include "tools/mpiexec/ranks/trace_writer.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/hash.h"

namespace limpid::tools {
namespace {

using Stage = TraceEvent::Stage;

constexpr size_t kShownForEachRank = 6;
constexpr size_t kMostRanksShown = 16;
constexpr int64_t kLongestSlice = 20'000;

// A rank writes only plain letters, but its memory may have been damaged.
std::string Plain(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(
      plain,
      [](char letter) { return letter < ' ' || letter > '~' || letter == '"' || letter == '\\'; },
      '?');
  return plain;
}

std::string Microseconds(int64_t nanoseconds) {
  nanoseconds = std::max<int64_t>(nanoseconds, 0);
  return Cat(nanoseconds / 1000, ".", Cat(1000 + nanoseconds % 1000).substr(1));
}

std::string Arguments(const TraceEvent& event) {
  std::string json =
      Cat(R"({"stage":")", event.StageName(), R"(","fragment":)", event.fragment, R"(,"sequence":)",
          event.sequence, event.is_incoming ? R"(,"from":)" : R"(,"to":)", event.peer,
          R"(,"size":)", event.size, R"(,"call":")", Plain(event.call.view()), "\"");
  const std::string headers = Plain(event.headers.Spelled().view());
  for (const std::string_view field : Split(headers, ' ')) {
    const size_t equals = field.find('=');
    if (equals != std::string_view::npos)
      json += Cat(",\"", field.substr(0, equals), "\":\"", field.substr(equals + 1), "\"");
  }
  return json + "}";
}

}  // namespace

TraceWriter::TraceWriter(std::string path, int64_t start) : path_(std::move(path)), start_(start) {
  if (path_.empty()) return;
  file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file_.is_open()) FailWithErrno(Cat("write the trace ", path_));
  unflushed_ = R"({"displayTimeUnit":"ns","traceEvents":[)"
               "\n"
               R"({"ph":"M","name":"trace","pid":0,"args":{}})";
}

void TraceWriter::Add(int number, std::string_view events, int64_t clock_offset) {
  Rank& rank = ranks_[number];
  for (TraceEvent event; events.size() >= sizeof event; events.remove_prefix(sizeof event)) {
    std::memcpy(static_cast<void*>(&event), events.data(), sizeof event);
    event.time += clock_offset - start_;
    if (rank.unwritten) WriteSlice(number, *rank.unwritten, event.time - rank.unwritten->time);
    rank.unwritten = event;
    if (event.stage != Stage::kSent && event.stage != Stage::kReceived) continue;
    if (rank.last.size() == kShownForEachRank) rank.last.pop_front();
    rank.last.push_back(event);
  }
  Flush();
}

void TraceWriter::EndRank(int rank, int64_t dropped) {
  if (const std::optional<TraceEvent> last = std::exchange(ranks_[rank].unwritten, {}))
    WriteSlice(rank, *last, 1000);
  if (!file_.is_open()) return;
  unflushed_ +=
      Cat(",\n", R"({"ph":"M","name":"process_name","pid":)", rank, R"(,"args":{"name":"rank"}})");
  if (dropped != 0) dropped_ += Cat(dropped_.empty() ? "" : ",", "\"", rank, "\":", dropped);
}

void TraceWriter::WriteSlice(int rank, const TraceEvent& event, int64_t length) {
  if (!file_.is_open()) return;
  const std::string kind = Plain(event.kind.view());
  const std::string where = Cat(R"(","cat":")", kind, R"(","pid":)", rank, R"(,"tid":)", rank,
                                R"(,"ts":)", Microseconds(event.time));
  if (event.stage != Stage::kCallback) length = std::min(length, kLongestSlice);
  unflushed_ += Cat(",\n", R"({"ph":"X","name":")", event.StageName(), " ", kind, where,
                    R"(,"dur":)", Microseconds(length), R"(,"args":)", Arguments(event), "}");
  if ((event.stage != Stage::kSent && event.stage != Stage::kReceived) ||
      event.peer == TraceEvent::kOtherJob)
    return;
  const uint64_t pair =
      event.is_incoming ? Mix(Mix(0, event.peer), rank) : Mix(Mix(0, rank), event.peer);
  unflushed_ +=
      Cat(",\n", event.is_incoming ? R"({"ph":"f","bp":"e")" : R"({"ph":"s")",
          R"(,"name":"fragment)", where, R"(,"id":")", Hex(Mix(pair, event.sequence)), "\"}");
}

void TraceWriter::Flush() {
  if (error_ == 0 && file_.is_open() && !WriteAll(file_.get(), unflushed_)) error_ = errno;
  unflushed_.clear();
}

void TraceWriter::Finish() {
  unflushed_ += Cat("\n", R"(],"otherData":{"limpid_trace":1,"dropped":{)", dropped_, "}}}\n");
  Flush();
  if (error_ != 0) Fail("cannot write the trace ", path_, ": ", std::strerror(error_));
}

std::string TraceWriter::DescribeLastFragments() const {
  std::string text;
  size_t shown = 0;
  for (const auto& [number, rank] : ranks_) {
    if (rank.last.empty()) continue;
    if (++shown > kMostRanksShown) return text + "  --trace records those of the other ranks too\n";
    text += Cat("  last fragments of rank ", number, ":\n");
    for (const TraceEvent& event : rank.last) text += Cat("    ", Plain(event.Describe()), "\n");
  }
  return text;
}

}  // namespace limpid::tools
