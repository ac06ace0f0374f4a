#pragma once

#include <mpi.h>

#include <cstdint>

namespace limpid::mpi {

// Which form of a collective operation the user called.
struct Launch {
  enum class Form : uint8_t { kBlocking, kNonblocking, kPersistent };

  bool blocks() const { return form == Form::kBlocking; }

  Form form = Form::kBlocking;
  MPI_Request* request = nullptr;
};

}  // namespace limpid::mpi
