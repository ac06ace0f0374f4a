#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "mpi/object/error.h"
#include "mpi/object/info.h"
#include "mpi/object/user_strings.h"

// The conventions of the tool interface's queries, most of whose outputs may be null.
namespace limpid::api {

template <class T>
void Give(T* out, std::type_identity_t<T> value) {
  if (out != nullptr) *out = value;
}

inline void GiveString(std::string_view text, char* out, int* length) {
  if (length == nullptr) return;
  const bool has_room = out != nullptr && *length > 0;
  *length = 1 + (has_room ? mpi::ReturnString(text, out, *length) : static_cast<int>(text.size()));
}

inline void GiveNoHints(MPI_Info* out) {
  if (out != nullptr) *out = Publish(*mpi::Make<mpi::Info>());
}

template <class Spec>
const Spec& AtIndex(std::span<const Spec> all, int index) {
  if (index < 0 || index >= std::ssize(all))
    mpi::Raise(MPI_T_ERR_INVALID_INDEX, "there is no index ", index, " among ", all.size());
  return all[index];
}

template <class Spec>
int IndexOf(std::span<const Spec> all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Spec::name);
  if (found == all.end())
    mpi::Raise(MPI_T_ERR_INVALID_NAME, "nothing of that kind is called '", name, "'");
  return static_cast<int>(found - all.begin());
}

// An enumeration's handle is 1 for the elements of events, or 2 more than a control variable's
// index.
inline constexpr uintptr_t kEventElementsEnum = 1;
inline constexpr uintptr_t kFirstChoiceEnum = 2;

}  // namespace limpid::api
