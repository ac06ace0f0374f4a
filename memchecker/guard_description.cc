#include "memchecker/guard_description.h"

#include "memchecker/error_notes.h"

namespace limpid::memchecker {

Description DescribeGuard(ConstBytes span, size_t shortest_run, Kind kind,
                          const Finding::Step& cause, FunctionRef<std::string()> name) {
  if (!TakesNotes()) return {span, name()};
  // Where there are gaps, a vector load may start before the first element.
  constexpr size_t kVector = 32;
  const size_t margin = shortest_run == 0 ? 0 : kVector - 1;
  const Address start = AddressOf(span.data());
  return {start - margin, span.size() + margin,
          Cat(ErrorNote::kBlockWord, " ", NumberOfBlockNote(kind, cause), " ", start, " ",
              span.size(), " ", shortest_run, " ")
              .c_str()};
}

}  // namespace limpid::memchecker
