#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/shared_library.h"

namespace limpid {

// The line to a PMIx server. It loads libpmix, and uses only what PMIx's standard ABI fixes.
class PmixClient : Pinned {
 public:
  static constexpr uint32_t kWholeJob = UINT32_MAX - 1;

  PmixClient();

  int rank() const { return static_cast<int>(self_.rank); }
  std::string job_name() const { return self_.job.data(); }

  // A string or a number, as text.
  std::optional<std::string> Get(uint32_t rank, std::string_view key) const;
  void Put(std::string_view key, std::string_view value) const;
  void Barrier() const;
  void Finalize() const;

  // It stays valid when this object is gone.
  using AbortFunction = int(int status, const char* message, void* processes, size_t count);
  AbortFunction* abort_function() const;

 private:
  struct Process {
    std::array<char, 256> job;
    uint32_t rank;
  };

  template <class... Arguments>
  int Call(const char* function, Arguments... arguments) const;
  template <class... Arguments>
  void Require(const char* function, Arguments... arguments) const;

  // Its threads and handlers may outlive PMIx_Finalize.
  const SharedLibrary library_{"libpmix.so.2", SharedLibrary::Stay::kForEver};
  Process self_{};
};

}  // namespace limpid
