#include "diag/trace_event.h"

#include <sys/stat.h>

#include "base/text.h"

namespace limpid {

std::string_view TraceEvent::StageName() const {
  constexpr std::array kNames{"allocated", "packed", "sent", "received", "callback", "released"};
  return kNames[static_cast<size_t>(stage) % kNames.size()];
}

std::string TraceEvent::Describe() const {
  return Cat(StageName(), " ", kind.view(), " #", fragment, is_incoming ? " from " : " to ",
             peer == kOtherJob ? "another job" : Cat("rank ", peer), ", ", Plural(size, "byte"),
             call.view().empty() ? "" : ", in ", call.view(), headers.view().empty() ? "" : ": ",
             headers.view());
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
