#pragma once

#include <mpi.h>

#include <span>

#include "job/parameters.h"
#include "mpi/object/handles.h"

// The control variables are the run-time parameters, by their place in AllParameters(). They can
// be written until the library first starts.
namespace limpid::mpi::tool {

// What the program has written, for the start.
std::span<const Parameters::Assignment> WrittenSettings();

class ControlVariable : public Object {
 public:
  using Handle = MPI_T_cvar_handle;
  static HandleTable handles;

  explicit ControlVariable(const ParameterSpec& spec) : spec_(spec) {}

  // A size is an unsigned long long, a choice an int that counts through them, the rest strings.
  static MPI_Datatype TypeOf(const ParameterSpec& spec);
  int count() const;

  void Read(void* out) const;
  void Write(const void* in) const;

 private:
  const ParameterSpec& spec_;
};

}  // namespace limpid::mpi::tool
