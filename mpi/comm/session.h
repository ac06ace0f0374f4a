#pragma once

#include <mpi.h>

#include "mpi/comm/send_buffer.h"
#include "mpi/object/error_handler.h"
#include "mpi/object/info.h"

namespace limpid::mpi {

class Session : public ErrorScope {
 public:
  using Handle = MPI_Session;
  static HandleTable handles;

  Session() : ErrorScope(ObjectKind::kSession) {}

  KeyValues hints;
  Ref<SendBuffer> send_buffer;
};

}  // namespace limpid::mpi
