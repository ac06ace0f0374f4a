#include "tests/ranks/random_datatype.h"

#include <algorithm>
#include <array>
#include <functional>

namespace limpid::test {
namespace {

void Place(ModelledType& type, const ModelledType& old, MPI_Aint offset, int copies) {
  for (int copy = 0; copy < copies; ++copy, offset += old.extent()) {
    for (const auto& entry : old.entries)
      type.entries.push_back({entry.displacement + offset, entry.size});
    if (!old.markers) continue;
    const ModelledType::Bounds moved{old.markers->low + offset, old.markers->high + offset};
    const ModelledType::Bounds known = type.markers.value_or(moved);
    type.markers = {std::min(known.low, moved.low), std::max(known.high, moved.high)};
  }
}

// The elements of a two-dimensional array that `takes` selects in each dimension.
ModelledType Select(const ModelledType& old, std::array<int, 2> sizes, int order,
                    const std::function<bool(int dimension, int index)>& takes) {
  ModelledType type;
  const int fast = order == MPI_ORDER_C ? 1 : 0;
  for (int i = 0; i < sizes[0] * sizes[1]; ++i) {
    if (takes(fast, i % sizes[fast]) && takes(1 - fast, i / sizes[fast]))
      Place(type, old, i * old.extent(), 1);
  }
  type.markers = {0, old.extent() * sizes[0] * sizes[1]};
  return type;
}

}  // namespace

ModelledType::Bounds ModelledType::bounds() const {
  if (markers) return *markers;
  if (entries.empty()) return {0, 0};
  Bounds result{entries[0].displacement, entries[0].displacement};
  int alignment = 1;
  for (const Entry& entry : entries) {
    result = {std::min(result.low, entry.displacement),
              std::max(result.high, entry.displacement + entry.size)};
    alignment = std::max(alignment, entry.size);
  }
  while ((result.high - result.low) % alignment != 0) ++result.high;
  return result;
}

std::vector<MPI_Aint> ModelledType::Bytes(int count) const {
  ModelledType all;
  Place(all, *this, 0, count);
  std::vector<MPI_Aint> bytes;
  for (const Entry& entry : all.entries) {
    for (int i = 0; i < entry.size; ++i) bytes.push_back(entry.displacement + i);
  }
  return bytes;
}

RandomDatatypes::~RandomDatatypes() {
  for (MPI_Datatype& type : made_) MPI_Type_free(&type);
}

ModelledType RandomDatatypes::Make(int depth) {
  if (depth == 0) return Basic();
  const ModelledType old = Make(depth - 1);
  ModelledType type;
  switch (Between(0, 9)) {
    case 0: {
      const int count = Between(0, 4);
      MPI_Type_contiguous(count, old.handle, &type.handle);
      Place(type, old, 0, count);
      break;
    }
    case 1:
      type = old;
      MPI_Type_dup(old.handle, &type.handle);
      break;
    case 2:
    case 3:
      type = Vector(old);
      break;
    case 4:
    case 5:
      type = Indexed(old);
      break;
    case 6:
      type = Struct(depth);
      break;
    case 7:
      type = Resized(old);
      break;
    case 8:
      type = Subarray(old);
      break;
    default:
      type = Darray(old);
  }
  MPI_Type_commit(&type.handle);
  made_.push_back(type.handle);
  return type;
}

ModelledType RandomDatatypes::Basic() {
  const std::array<ModelledType, 5> types = {{{MPI_CHAR, {{0, 1}}, {}},
                                              {MPI_SHORT, {{0, 2}}, {}},
                                              {MPI_INT, {{0, 4}}, {}},
                                              {MPI_DOUBLE, {{0, 8}}, {}},
                                              {MPI_SHORT_INT, {{0, 2}, {4, 4}}, {}}}};
  return types[Between(0, 4)];
}

ModelledType RandomDatatypes::Vector(const ModelledType& old) {
  ModelledType type;
  const int count = Between(1, 5);
  const int length = Between(1, 3);
  const int stride = (length + Between(0, 2)) * (Between(0, 3) == 0 ? -1 : 1);
  MPI_Aint bytes = stride * old.extent();
  if (Between(0, 1) == 0) {
    MPI_Type_vector(count, length, stride, old.handle, &type.handle);
  } else {
    bytes += Between(0, 5);
    MPI_Type_create_hvector_c(count, length, bytes, old.handle, &type.handle);
  }
  for (int i = 0; i < count; ++i) Place(type, old, i * bytes, length);
  return type;
}

ModelledType RandomDatatypes::Indexed(const ModelledType& old) {
  const int count = Between(1, 5);
  const int variant = Between(0, 3);
  std::vector<int> lengths(count, Between(1, 2));
  std::vector<int> starts(count);
  for (int i = 0, next = Between(-3, 3); i < count; ++i) {
    if (variant < 2) lengths[i] = Between(0, 2);
    starts[i] = next;
    next += 2 + Between(0, 1);
  }
  std::swap(starts[0], starts[Between(0, count - 1)]);
  ModelledType type;
  std::vector<MPI_Aint> bytes(count);
  for (int i = 0; i < count; ++i) {
    bytes[i] = starts[i] * old.extent();
    Place(type, old, bytes[i], lengths[i]);
  }
  switch (variant) {
    case 0:
      MPI_Type_indexed(count, lengths.data(), starts.data(), old.handle, &type.handle);
      break;
    case 1:
      MPI_Type_create_hindexed(count, lengths.data(), bytes.data(), old.handle, &type.handle);
      break;
    case 2:
      MPI_Type_create_indexed_block(count, lengths[0], starts.data(), old.handle, &type.handle);
      break;
    default:
      MPI_Type_create_hindexed_block(count, lengths[0], bytes.data(), old.handle, &type.handle);
  }
  return type;
}

ModelledType RandomDatatypes::Struct(int depth) {
  ModelledType type;
  std::vector<int> lengths;
  std::vector<MPI_Aint> offsets;
  std::vector<MPI_Datatype> handles;
  MPI_Aint next = Between(-8, 8);
  for (int i = Between(1, 3); i > 0; --i) {
    const ModelledType field = Make(Between(0, depth - 1));
    lengths.push_back(Between(1, 2));
    offsets.push_back(next - field.bounds().low);
    handles.push_back(field.handle);
    Place(type, field, offsets.back(), lengths.back());
    next += lengths.back() * field.extent() + Between(0, 3);
  }
  MPI_Type_create_struct(static_cast<int>(lengths.size()), lengths.data(), offsets.data(),
                         handles.data(), &type.handle);
  return type;
}

ModelledType RandomDatatypes::Resized(const ModelledType& old) {
  ModelledType type = old;
  const MPI_Aint low = old.bounds().low - Between(0, 4);
  const MPI_Aint extent = (old.extent() + Between(0, 9)) * (Between(0, 5) == 0 ? -1 : 1);
  type.markers = {low, low + extent};
  MPI_Type_create_resized(old.handle, low, extent, &type.handle);
  return type;
}

ModelledType RandomDatatypes::Subarray(const ModelledType& old) {
  const std::array sizes{Between(1, 4), Between(1, 4)};
  const std::array starts{Between(0, sizes[0] - 1), Between(0, sizes[1] - 1)};
  const std::array lengths{Between(1, sizes[0] - starts[0]), Between(1, sizes[1] - starts[1])};
  const int order = Between(0, 1) == 0 ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
  ModelledType type = Select(old, sizes, order, [&](int d, int i) {
    return i >= starts[d] && i < starts[d] + lengths[d];
  });
  MPI_Type_create_subarray(2, sizes.data(), lengths.data(), starts.data(), order, old.handle,
                           &type.handle);
  return type;
}

ModelledType RandomDatatypes::Darray(const ModelledType& old) {
  const std::array sizes{Between(1, 7), Between(1, 5)};
  const std::array grid{Between(1, 3), Between(1, 2)};
  const std::array place{Between(0, grid[0] - 1), Between(0, grid[1] - 1)};
  const std::array kinds{MPI_DISTRIBUTE_CYCLIC,
                         grid[1] == 1 ? MPI_DISTRIBUTE_NONE : MPI_DISTRIBUTE_BLOCK};
  const std::array arguments{Between(1, 3), MPI_DISTRIBUTE_DFLT_DARG};
  const std::array blocks{arguments[0], (sizes[1] + grid[1] - 1) / grid[1]};
  const int order = Between(0, 1) == 0 ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
  ModelledType type =
      Select(old, sizes, order, [&](int d, int i) { return i / blocks[d] % grid[d] == place[d]; });
  MPI_Type_create_darray(grid[0] * grid[1], place[0] * grid[1] + place[1], 2, sizes.data(),
                         kinds.data(), arguments.data(), grid.data(), order, old.handle,
                         &type.handle);
  return type;
}

}  // namespace limpid::test
