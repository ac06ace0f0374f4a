#include "diag/debug_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "base/descriptor.h"
#include "base/text.h"
#include "diag/libdw.h"

namespace limpid {
namespace {

// A file from an earlier build would name innocent lines. libdw has loaded zlib.
bool HasChecksum(const std::string& path, GElf_Word checksum) {
  using Crc32 = unsigned long(unsigned long, const char*, unsigned);
  auto* const crc32 = Libdw().Find<Crc32>("crc32");
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open() || crc32 == nullptr) return false;
  std::vector<char> block(1 << 16);
  unsigned long sum = 0;
  for (ssize_t length = 0; (length = read(file.get(), block.data(), block.size())) > 0;)
    sum = crc32(sum, block.data(), length);
  return sum == checksum;
}

}  // namespace

int OpenDebugFile(Dwfl_Module* module, void** state, const char* name, Dwarf_Addr base,
                  const char* path, const char* link, GElf_Word checksum, char** found) {
  const int by_build_id = LIMPID_DW(dwfl_build_id_find_debuginfo)(module, state, name, base, path,
                                                                  link, checksum, found);
  if (by_build_id >= 0 || path == nullptr || link == nullptr) return by_build_id;
  const std::unique_ptr<char, void (*)(void*)> real(realpath(path, nullptr), free);
  for (const std::string_view file : {path, real ? real.get() : path}) {
    const std::string_view folder = file.substr(0, file.rfind('/') + 1);
    for (const std::string& candidate :
         {Cat(folder, link), Cat(folder, ".debug/", link), Cat("/usr/lib/debug", folder, link)}) {
      if (!HasChecksum(candidate, checksum)) continue;
      *found = strdup(candidate.c_str());
      return open(candidate.c_str(), O_RDONLY | O_CLOEXEC);
    }
  }
  return -1;
}

}  // namespace limpid
