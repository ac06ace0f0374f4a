#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/pinned.h"
#include "memchecker/shadow.h"

namespace limpid::check::rma {

// Window bytes that were written in an active epoch that is still open. They are no-access, so that
// a load or store of the target's is reported at its line.
class WindowGuards {
 public:
  ~WindowGuards() { ReleaseUpTo(UINT32_MAX); }

  static constexpr size_t kMost = 1 << 16;
  bool is_full() const { return guarded_.size() >= kMost; }
  void Guard(Bytes range, uint32_t epoch, memchecker::Description description);

  // For the library's own access to `range`.
  void Release(ConstBytes range);
  void ReleaseUpTo(uint32_t epoch);

  // For memory that is gone, and must not come back to life.
  void Forget();

 private:
  struct Guarded : Pinned {
    Guarded(Bytes its_range, uint32_t its_epoch, memchecker::Description its_description);
    ~Guarded();

    Bytes range;
    uint32_t epoch;
    ByteArray copy;  // Empty if all was defined.
    memchecker::Description description;
  };

  std::map<Address, Guarded> guarded_;
};

}  // namespace limpid::check::rma
