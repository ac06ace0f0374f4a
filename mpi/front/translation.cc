#include "mpi/front/translation.h"

#include <algorithm>

#include "mpi/object/foreign_call.h"

namespace limpid::front {

Translation::Translation(Rule rule, Form form, std::span<const Pair> pairs)
    : rule_(rule), form_(form), pairs_(pairs) {
  for (size_t i = 0; i < pairs.size(); ++i) {
    uint8_t slot = Hash(pairs[i].foreign);
    while (slots_[slot] != 0) ++slot;
    slots_[slot] = static_cast<uint8_t>(i + 1);
    lowest_core_ = std::min(lowest_core_, pairs[i].core);
    highest_core_ = std::max(highest_core_, pairs[i].core);
    const Word other = rule == Rule::kChoice ? pairs[i].core : pairs[i].foreign;
    lowest_ = std::min({lowest_, pairs[i].foreign, other});
    highest_ = std::max({highest_, pairs[i].foreign, other});
    if (pairs[i].core == MPI_ERR_LASTCODE) foreign_last_code_ = pairs[i].foreign;
  }
}

const Translation::Pair* Translation::FindCore(Word core) const {
  if (core < lowest_core_ || core > highest_core_) return nullptr;
  const auto found = std::ranges::find(pairs_, core, &Pair::core);
  return found == pairs_.end() ? nullptr : &*found;
}

Word Translation::TranslateFlags(Word flags, Word Pair::* from, Word Pair::* to) const {
  Word result = 0;
  for (const Pair& pair : pairs_) {
    if ((flags & pair.*from) != 0) result |= pair.*to;
    flags &= ~(pair.*from);
  }
  return flags == 0 ? result : kInvalid;
}

Word Translation::ToCore(Word foreign) const {
  foreign = Sized(foreign);
  if (foreign >= lowest_ && foreign <= highest_) {
    for (uint8_t slot = Hash(foreign); slots_[slot] != 0; ++slot) {
      const Pair& pair = pairs_[slots_[slot] - 1];
      if (pair.foreign == foreign) return pair.core;
    }
  } else if (rule_ == Rule::kChoice) {
    return foreign;
  }
  if (rule_ == Rule::kHandle)
    return (foreign & form_.mark) == form_.mark ? (foreign & ~form_.mark) >> form_.shift : kInvalid;
  return rule_ == Rule::kAddress ? foreign : OtherToCore(foreign);
}

// Apart, so that the common cases save no registers.
[[gnu::noinline]] Word Translation::OtherToCore(Word foreign) const {
  switch (rule_) {
    case Rule::kFlags:
      return TranslateFlags(foreign, &Pair::foreign, &Pair::core);
    case Rule::kIndex:
      return foreign < 0 ? foreign : foreign - form_.mark;
    case Rule::kErrorCode:
      if (foreign > foreign_last_code_) return foreign - foreign_last_code_ + MPI_ERR_LASTCODE;
      return FindCore(foreign) == nullptr ? foreign : MPI_ERR_OTHER;
    default:
      return FindCore(foreign) == nullptr ? foreign : kInvalid;
  }
}

Word Translation::FromCore(Word core) const {
  if (const Pair* pair = FindCore(core)) return pair->foreign;
  switch (rule_) {
    case Rule::kFlags:
      return TranslateFlags(core, &Pair::core, &Pair::foreign);
    case Rule::kHandle:
      return core << form_.shift | form_.mark;
    case Rule::kIndex:
      return core < 0 ? core : core + form_.mark;
    case Rule::kErrorCode:
      return core > MPI_ERR_LASTCODE ? core - MPI_ERR_LASTCODE + foreign_last_code_ : core;
    default:
      return core;
  }
}

Word Translation::ToCoreIfDefined(Word foreign) const {
  foreign = Sized(foreign);
  return foreign::IsDefined(foreign) ? ToCore(foreign) : foreign;
}

}  // namespace limpid::front
