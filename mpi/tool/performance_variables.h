#pragma once

#include <mpi.h>

#include <span>
#include <string_view>
#include <vector>

#include "mpi/object/handles.h"

namespace limpid::mpi {
class Runtime;
}

namespace limpid::mpi::tool {

// Each is an unsigned long long of the whole process. A level is always on, and cannot be written;
// a counter counts while it is started.
struct MeasureSpec {
  bool is_counter() const { return var_class == MPI_T_PVAR_CLASS_COUNTER; }

  std::string_view name;
  int var_class;
  std::string_view help;
  uint64_t (*read)(Runtime&);
};

std::span<const MeasureSpec> AllMeasures();

class PerformanceVariable : public Object {
 public:
  using Handle = MPI_T_pvar_handle;
  static HandleTable handles;

  explicit PerformanceVariable(const MeasureSpec& its_spec)
      : spec(its_spec), is_running_(!spec.is_counter()) {}

  uint64_t Read() const;
  void Write(uint64_t value);
  void SetRunning(bool running);

  const MeasureSpec& spec;

 private:
  uint64_t Source() const;

  bool is_running_;
  uint64_t offset_ = 0;  // While it runs, what is added to the source; otherwise the value.
};

class PerformanceSession : public Object {
 public:
  using Handle = MPI_T_pvar_session;
  static HandleTable handles;

  std::vector<PerformanceVariable*> variables;  // Each has a handle.
};

}  // namespace limpid::mpi::tool
