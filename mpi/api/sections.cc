#include "mpi/api/sections.h"

#include <algorithm>
#include <map>

#include "mpi/datatype/type_builder.h"
#include "mpi/object/foreign_call.h"

namespace limpid::mpi {
namespace {

std::multimap<const foreign::Call*, Ref<Datatype>> types_of_calls;

// Adds `count` of `unit`, which start `start` bytes into the section. None lies in two runs.
void AddUnits(const foreign::Section& section, const char* name, Count start, Count count,
              Datatype& unit, TypeBuilder& builder) {
  const Count per_run = section.run / unit.extent();
  const auto [row_length, row_stride] = section.dimensions[0];
  while (count != 0) {
    const Count within = start % section.run;
    Count offset = within;
    Count rest = start / section.run;
    const Count left_in_row = row_length - rest % row_length;
    for (const auto& dimension : std::span(section.dimensions).first(section.rank)) {
      offset += rest % dimension.count * dimension.stride;
      rest /= dimension.count;
    }
    if (start < 0 || rest != 0)
      RaiseArgument(MPI_ERR_COUNT, name, "is an array section, and the data reaches outside it");
    const Count length = std::min(count, per_run - within / unit.extent());
    const Count runs = length == per_run ? std::min(count / per_run, left_in_row) : 1;
    builder.AddBlocks(offset, runs, row_stride, length, unit);
    start += runs * length * unit.extent();
    count -= runs * length;
  }
}

bool Tiles(const foreign::Section& section, Count start, const Datatype& unit) {
  return unit.extent() > 0 && section.run % unit.extent() == 0 && start % unit.extent() == 0 &&
         unit.true_bounds().low >= 0 && unit.true_bounds().high <= unit.extent();
}

}  // namespace

Buffer OverSections(const void* base, const char* name, const Buffer& buffer) {
  const foreign::Section* section = foreign::current->sections;
  while (section != nullptr && section->base != base) section = section->next;
  if (section == nullptr || buffer.size() == 0) return buffer;
  const auto start_of = [&](Address address) {
    return static_cast<Count>(address - AddressOf(base));
  };
  Datatype& declared = buffer.type();
  TypeBuilder builder;
  if (Tiles(*section, start_of(buffer.address()), declared)) {
    AddUnits(*section, name, start_of(buffer.address()), buffer.count(), declared, builder);
  } else {
    const Datatype* element = declared.map().element;
    Datatype* unit = element == nullptr ? nullptr : Find<Datatype>(HandleOf(*element));
    buffer.ForEachRange(0, buffer.size(), [&](Bytes range) {
      const Count start = start_of(AddressOf(range.data()));
      if (unit == nullptr || unit->size() != unit->extent() || !Tiles(*section, start, *unit)) {
        RaiseArgument(MPI_ERR_TYPE, name,
                      "is an array section with gaps, so its datatype must fit "
                      "between them, or be made of one predefined type that does");
      }
      AddUnits(*section, name, start, std::ssize(range) / unit->size(), *unit, builder);
    });
  }
  const Ref type = Make<Datatype>(builder.Finish());
  type->committed = true;
  type->laid_out = Ref(&declared);
  types_of_calls.emplace(foreign::current, type);
  return {AddressOf(base), 1, *type};
}

void DropSectionTypes() { types_of_calls.erase(foreign::current); }

}  // namespace limpid::mpi
