#include "mpi/comm/session.h"

namespace limpid::mpi {

constinit HandleTable Session::handles({"session", "MPI_SESSION_NULL", 288, MPI_ERR_SESSION});

}  // namespace limpid::mpi
