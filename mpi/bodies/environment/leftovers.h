#pragma once

namespace limpid::api {

// Reports what the program has left unfinished or unfreed, when the library comes to rest.
// Debug build only.
void ReportLeftovers();

}  // namespace limpid::api
