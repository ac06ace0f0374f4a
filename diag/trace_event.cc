#include "diag/trace_event.h"

#include <sys/stat.h>

#include <cstring>

#include "base/text.h"

namespace limpid {

ShortText<200> HeaderText::Spelled() const {
  ShortText<200> text;
  std::string_view rest(bytes_.data(), std::min<size_t>(length_, bytes_.size()));
  if (rest.starts_with(' ')) rest.remove_prefix(1);
  while (true) {
    const size_t letters = std::min(rest.find('\0'), rest.size());
    text.Add(rest.substr(0, letters));
    int64_t number = 0;
    if (rest.size() - letters <= sizeof number) return text;
    std::memcpy(&number, &rest[letters + 1], sizeof number);
    text.Add(number);
    rest.remove_prefix(letters + 1 + sizeof number);
  }
}

std::string_view TraceEvent::StageName() const {
  constexpr std::array kNames{"allocated", "packed", "sent", "received", "callback", "released"};
  return kNames[static_cast<size_t>(stage) % kNames.size()];
}

std::string TraceEvent::Describe() const {
  const ShortText<200> words = headers.Spelled();
  return Cat(StageName(), " ", kind.view(), " #", fragment, is_incoming ? " from " : " to ",
             peer == kOtherJob ? "another job" : Cat("rank ", peer), ", ", Plural(size, "byte"),
             call.view().empty() ? "" : ", in ", call.view(), words.view().empty() ? "" : ": ",
             words.view());
}

int64_t TraceRing::Read(const Descriptor& file, FunctionRef<void(const TraceEvent&)> visit) {
  struct stat facts{};
  if (fstat(file.get(), &facts) != 0 || static_cast<size_t>(facts.st_size) < SizeFor(1)) return 0;
  const Mapping mapping(file, 0, facts.st_size);
  auto& ring = *reinterpret_cast<TraceRing*>(mapping.data());
  // A rank's wild write may have hit the ring.
  const auto room = static_cast<int64_t>((mapping.size() - sizeof ring) / sizeof(TraceEvent));
  if (ring.capacity != room || ring.count < 0) return 0;
  const int64_t first = ring.first();
  for (int64_t number = first; number < ring.count && number - first < room; ++number)
    visit(ring.At(number));
  return first;
}

}  // namespace limpid
