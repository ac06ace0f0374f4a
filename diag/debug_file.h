#pragma once

#include <elfutils/libdwfl.h>

namespace limpid {

// libdw's callback for a module's separate debug file. It looks where gdb does: by build id under
// /usr/lib/debug, and by .gnu_debuglink beside the module, in .debug there, and under
// /usr/lib/debug. libdw's own search could ask a server.
int OpenDebugFile(Dwfl_Module* module, void** state, const char* name, Dwarf_Addr base,
                  const char* path, const char* link, GElf_Word checksum, char** found);

}  // namespace limpid
