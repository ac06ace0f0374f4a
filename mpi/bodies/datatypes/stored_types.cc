#include "mpi/bodies/datatypes/stored_types.h"

#include "mpi/api/datatypes.h"
#include "mpi/datatype/type_builder.h"

namespace limpid::api {

using namespace mpi;

namespace {

// Hands out a constructor's arguments in the order in which they were recorded.
class Arguments {
 public:
  explicit Arguments(const Contents& contents)
      : is_large_(!contents.large_counts.empty()),
        integers_(contents.integers),
        wide_(is_large_ ? contents.large_counts : contents.addresses) {}

  std::span<const int> Ints(Count count) { return Take(integers_, count); }
  int Int() { return Ints(1)[0]; }
  std::span<const Count> Addresses(Count count) { return Take(wide_, count); }
  Count Address() { return Addresses(1)[0]; }
  std::vector<Count> Numbers(Count count) {
    const auto copy = [](auto values) { return std::vector<Count>(values.begin(), values.end()); };
    return is_large_ ? copy(Addresses(count)) : copy(Ints(count));
  }
  Count Number() { return Numbers(1)[0]; }

 private:
  template <class T>
  static std::span<const T> Take(std::span<const T>& rest, Count count) {
    return std::exchange(rest, rest.subspan(count)).first(count);
  }

  const bool is_large_;
  std::span<const int> integers_;
  std::span<const Count> wide_;
};

// For the constructors that take one old type.
MPI_Datatype Construct(int combiner, Arguments in, Datatype& old) {
  constexpr Form kForm = Form::kLarge;
  MPI_Datatype made = MPI_DATATYPE_NULL;
  if (combiner == MPI_COMBINER_RESIZED) {
    const Count lower_bound = in.Address();
    Type_create_resized(kForm, old, lower_bound, in.Address(), made);
  } else if (combiner == MPI_COMBINER_SUBARRAY) {
    const int dimensions = in.Int();
    const std::array lists{in.Numbers(dimensions), in.Numbers(dimensions), in.Numbers(dimensions)};
    Type_create_subarray(kForm, lists[0], lists[1], lists[2], in.Int(), old, made);
  } else if (combiner == MPI_COMBINER_DARRAY) {
    const auto [size, rank, dimensions] = std::array{in.Int(), in.Int(), in.Int()};
    const std::vector<Count> sizes = in.Numbers(dimensions);
    const std::array lists{in.Ints(dimensions), in.Ints(dimensions), in.Ints(dimensions)};
    Type_create_darray(kForm, size, rank, sizes, lists[0], lists[1], lists[2], in.Int(), old, made);
  } else if (const Count count = in.Number(); combiner == MPI_COMBINER_CONTIGUOUS) {
    Type_contiguous(kForm, count, old, made);
  } else if (combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED) {
    const std::vector<Count> lengths = in.Numbers(count);
    if (combiner == MPI_COMBINER_INDEXED)
      Type_indexed(kForm, lengths, in.Numbers(count), old, made);
    if (combiner == MPI_COMBINER_HINDEXED)
      Type_create_hindexed(kForm, lengths, in.Addresses(count), old, made);
  } else if (const Count length = in.Number(); combiner == MPI_COMBINER_VECTOR) {
    Type_vector(kForm, count, length, in.Number(), old, made);
  } else if (combiner == MPI_COMBINER_HVECTOR) {
    Type_create_hvector(kForm, count, length, in.Address(), old, made);
  } else if (combiner == MPI_COMBINER_INDEXED_BLOCK) {
    Type_create_indexed_block(kForm, length, in.Numbers(count), old, made);
  } else {
    Type_create_hindexed_block(kForm, length, in.Addresses(count), old, made);
  }
  return made;
}

}  // namespace

Ref<Datatype> StoredType(Datatype& type, const io::Representation& representation) {
  if (representation.is_native() || (type.is_elementary() && type.size() == 0)) return Ref(&type);
  const Contents& contents = type.contents;
  TypeBuilder builder;
  if (type.is_elementary()) {
    return Make<Datatype>(
        builder.AddBlock(0, representation.SizeOf({0, 1, type}), Datatype::Byte()).Finish());
  }
  if (contents.combiner == MPI_COMBINER_STRUCT) {
    Arguments in(contents);
    const std::vector<Count> lengths = in.Numbers(in.Number());
    for (size_t i = 0; i < lengths.size(); ++i)
      builder.AddBlock(in.Address(), lengths[i], *StoredType(*contents.types[i], representation));
    return Make<Datatype>(builder.Finish());
  }
  Ref old = StoredType(*contents.types[0], representation);
  if (contents.combiner == MPI_COMBINER_DUP) return old;
  MPI_Datatype handle = Construct(contents.combiner, Arguments(contents), *old);
  Ref made(Find<Datatype>(handle));
  Withdraw(*made, handle);
  return made;
}

}  // namespace limpid::api
