#pragma once

#include <array>
#include <cstddef>

#include "base/build.h"

namespace limpid {

// Something that a layer announces without knowing who listens. In the optimized build announcing
// does nothing, so the arguments must have no effects of their own.
//
// Handlers subscribe while the library is loaded, and run in no particular order. Where an order
// matters, there are two events.
template <class... Arguments>
class Event {
 public:
  using Handler = void (*)(Arguments...);

  void Subscribe(Handler handler) { handlers_.at(count_++) = handler; }

  [[gnu::always_inline]] void operator()([[maybe_unused]] Arguments... arguments) const {
    if constexpr (kChecked) {
      for (size_t i = 0; i < count_; ++i) handlers_[i](arguments...);
    }
  }

 private:
  size_t count_ = 0;
  std::array<Handler, 23> handlers_{};
};

}  // namespace limpid
