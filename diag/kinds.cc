#include "diag/kinds.h"

#include <algorithm>

namespace limpid {
namespace {

constexpr KindSpec kKinds[] = {
#define LIMPID_KIND(id, name, is_error, example, advice) \
  {Kind::id, name, is_error, example, advice},
#include "diag/kinds.inc"
#undef LIMPID_KIND
};

}  // namespace

std::span<const KindSpec> AllKinds() { return kKinds; }

const KindSpec& SpecOf(Kind kind) { return kKinds[static_cast<size_t>(kind)]; }

const KindSpec* FindKind(std::string_view name) {
  const KindSpec* found = std::ranges::find(kKinds, name, &KindSpec::name);
  return found == std::end(kKinds) ? nullptr : found;
}

}  // namespace limpid
