#include "tools/agent/dynamic_section.h"

#include <fcntl.h>
#include <gelf.h>

#include <memory>

#include "base/descriptor.h"
#include "base/function_ref.h"

namespace limpid::tools {
namespace {

using StringAt = FunctionRef<std::string_view(size_t offset)>;

void ForEachSection(const std::string& path, uint32_t type,
                    FunctionRef<void(Elf_Data*, StringAt)> visit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(
      elf_begin(file.get(), ELF_C_READ_MMAP, nullptr), elf_end);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != type) continue;
    visit(elf_getdata(section, nullptr), [&](size_t offset) {
      const char* text = elf_strptr(elf.get(), header.sh_link, offset);
      return std::string_view(text == nullptr ? "" : text);
    });
  }
}

}  // namespace

DynamicSection::DynamicSection(const std::string& path) {
  bool has_runpath = false;
  ForEachSection(path, SHT_DYNAMIC, [&](Elf_Data* data, StringAt string_at) {
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) != nullptr; ++i) {
      if (entry.d_tag == DT_NEEDED) needed.emplace_back(string_at(entry.d_un.d_val));
      if (entry.d_tag == DT_RUNPATH) has_runpath = true;
      if (entry.d_tag == DT_RPATH) has_rpath = true;
    }
  });
  if (has_runpath) has_rpath = false;
}

bool DefinesMpiFunctions(const std::string& path) {
  bool found = false;
  ForEachSection(path, SHT_DYNSYM, [&](Elf_Data* data, StringAt string_at) {
    GElf_Sym symbol;
    for (int i = 0; !found && gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const std::string_view name = string_at(symbol.st_name);
      found = symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
              (name.starts_with("MPI_") || name == "mpi_init_" || name == "mpi_finalize_");
    }
  });
  return found;
}

}  // namespace limpid::tools
