#include "tools/mpiexec/dynamic_section.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <memory>

#include "base/descriptor.h"
#include "base/function_ref.h"
#include "base/text.h"

namespace limpid::tools {
namespace {

void ForEachDynamicString(const std::string& path,
                          FunctionRef<void(int64_t tag, std::string_view)> visit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(
      elf_begin(file.get(), ELF_C_READ_MMAP, nullptr), elf_end);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_DYNAMIC) continue;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(elf_getdata(section, nullptr), i, &entry) != nullptr; ++i) {
      if (const char* text = elf_strptr(elf.get(), header.sh_link, entry.d_un.d_val))
        visit(entry.d_tag, text);
    }
  }
}

std::string ExpandOrigin(std::string_view directory, const std::string& file) {
  std::array<char, PATH_MAX> real{};
  for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
    if (directory.starts_with(origin) && realpath(file.c_str(), real.data()) != nullptr) {
      const std::string_view path = real.data();
      return Cat(path.substr(0, path.rfind('/')), directory.substr(origin.size()));
    }
  }
  return std::string(directory);
}

}  // namespace

DynamicSection::DynamicSection(const std::string& path) {
  bool has_runpath = false;
  ForEachDynamicString(path, [&](int64_t tag, std::string_view text) {
    if (tag == DT_NEEDED) needed.emplace_back(text);
    if (tag == DT_RUNPATH) has_runpath = true;
    if (tag != DT_RPATH) return;
    for (const std::string_view directory : Split(text, ':'))
      rpath.push_back(ExpandOrigin(directory, path));
  });
  if (has_runpath) rpath.clear();
}

std::string DynamicSection::FindOnRpath(std::string_view library) const {
  for (const std::string& directory : rpath) {
    if (std::string path = Cat(directory, "/", library); access(path.c_str(), R_OK) == 0)
      return path;
  }
  return {};
}

}  // namespace limpid::tools
