#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// The kinds of finding. Their one table is the manual's, in docs/findings.md: the build turns each
// of its rows into a LIMPID_KIND.
namespace limpid {

enum class Kind : uint8_t {
#define LIMPID_KIND(id, name, is_error, example, advice) id,
#include "diag/kinds.inc"
#undef LIMPID_KIND
};

struct KindSpec {
  Kind id;
  std::string_view name;  // "buffer-changed". Stored reports and ignore files have it.
  bool is_error;          // Unless the finding has a doubt.
  std::string_view example;
  std::string_view advice;
};

std::span<const KindSpec> AllKinds();
const KindSpec& SpecOf(Kind kind);
const KindSpec* FindKind(std::string_view name);  // Null if there is none.

}  // namespace limpid
