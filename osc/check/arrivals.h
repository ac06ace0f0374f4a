#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "memchecker/shadow.h"

namespace limpid::osc {

// Window bytes that were written in an active epoch that is still open. They are no-access, so that
// a load or store of the target's is reported at its line.
class WindowGuards {
 public:
  ~WindowGuards() { ReleaseUpTo(UINT32_MAX); }

  void Guard(Bytes range, uint32_t epoch, const std::string& name);

  // For the library's own access to `range`.
  void Release(ConstBytes range);
  void ReleaseUpTo(uint32_t epoch);

  // For memory that is gone, and must not come back to life.
  void Forget();

 private:
  struct Guarded : Pinned {
    Guarded(Bytes its_range, uint32_t its_epoch, const std::string& name);
    ~Guarded();

    Bytes range;
    uint32_t epoch;
    ByteArray copy;  // Empty if all was defined.
    memchecker::Description description;
  };

  std::map<Address, Guarded> guarded_;
};

}  // namespace limpid::osc
