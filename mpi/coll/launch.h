#pragma once

#include <mpi.h>

#include <cstdint>

namespace limpid::mpi {

// Which form of a collective operation the user called.
struct Launch {
  enum class Form : uint8_t { kBlocking, kNonblocking, kPersistent };

  Form form = Form::kBlocking;
  MPI_Request* request = nullptr;
};

}  // namespace limpid::mpi
