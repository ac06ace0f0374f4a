#pragma once

namespace limpid::api {

// Reports what the program has left unfinished or unfreed, once all ranks are in MPI_Finalize.
// Debug build only.
void ReportLeftovers();

}  // namespace limpid::api
