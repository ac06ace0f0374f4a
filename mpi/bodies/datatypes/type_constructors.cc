#include <algorithm>

#include "mpi/api/datatypes.h"
#include "mpi/datatype/predefined.h"
#include "mpi/datatype/type_builder.h"

namespace limpid::api {

using namespace mpi;

namespace {

using Counts = std::span<const Count>;

// Records a constructor's arguments. The _c forms keep all that widen as large counts.
class Recipe {
 public:
  Recipe(Form form, int combiner) : form_(form) { contents_.combiner = combiner; }

  Recipe& Ints(std::span<const int> values) { return Append(contents_.integers, values); }
  Recipe& Int(int value) { return Ints({&value, 1}); }

  Recipe& Numbers(Counts values) {
    return form_ == Form::kLarge ? Append(contents_.large_counts, values)
                                 : Append(contents_.integers, values);
  }
  Recipe& Number(Count value) { return Numbers({&value, 1}); }

  Recipe& Addresses(Counts values) {
    return Append(form_ == Form::kLarge ? contents_.large_counts : contents_.addresses, values);
  }
  Recipe& Address(Count value) { return Addresses({&value, 1}); }

  Recipe& Type(Datatype& type) {
    contents_.types.emplace_back(&type);
    return *this;
  }

  Ref<Datatype> Build(TypeMap map) { return Make<Datatype>(std::move(map), std::move(contents_)); }

 private:
  template <class To, class From>
  Recipe& Append(std::vector<To>& list, std::span<const From> values) {
    for (const From value : values) list.push_back(static_cast<To>(value));
    return *this;
  }

  const Form form_;
  Contents contents_;
};

// One length stands for all. Displacements count `unit` bytes.
TypeMap Indexed(Counts lengths, Counts displacements, Count unit, Datatype& type) {
  TypeBuilder builder;
  for (size_t i = 0; i < displacements.size(); ++i) {
    builder.AddBlock(CheckedProduct(displacements[i], unit), lengths[lengths.size() == 1 ? 0 : i],
                     type);
  }
  return builder.Finish();
}

TypeMap ArrayPart(std::vector<Slice> slices, int order, Datatype& element) {
  if (slices.empty()) RaiseArgument(MPI_ERR_ARG, "ndims", "is 0, but must be positive");
  if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN) {
    RaiseArgument(MPI_ERR_ARG, "order", "is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN");
  }
  if (order == MPI_ORDER_C) std::ranges::reverse(slices);
  return SliceArray(slices, element);
}

// The part of `size` indices that process `coordinate` of `processes` gets. All are cyclic at
// heart.
Slice Distribute(Count size, int distribution, int argument, int coordinate, int processes) {
  if (size < 1)
    RaiseArgument(MPI_ERR_ARG, "array_of_gsizes", "has ", size, ", which is not positive");
  if (distribution == MPI_DISTRIBUTE_NONE) {
    if (processes != 1)
      RaiseArgument(MPI_ERR_ARG, "array_of_psizes", "must be 1 for MPI_DISTRIBUTE_NONE");
    return {size, 0, size};
  }
  if (distribution != MPI_DISTRIBUTE_BLOCK && distribution != MPI_DISTRIBUTE_CYCLIC) {
    RaiseArgument(MPI_ERR_ARG, "array_of_distribs", "has ", distribution,
                  ", which is no distribution");
  }
  const Count least = distribution == MPI_DISTRIBUTE_BLOCK ? (size - 1) / processes + 1 : 1;
  const Count length = argument == MPI_DISTRIBUTE_DFLT_DARG ? least : argument;
  if (length < least) {
    RaiseArgument(MPI_ERR_ARG, "array_of_dargs", "has ", length, ", but needs at least ", least);
  }
  const Count start = CheckedProduct(coordinate, length);
  const Count period = CheckedProduct(processes, length);
  const Count rest = std::max<Count>(size - start, 0);
  const bool ends_whole = rest % period >= length;
  return {size,   start,
          length, rest / period + (ends_whole ? 1 : 0),
          period, ends_whole ? 0 : rest % period};
}

struct FortranKind {
  int precision;
  int range;
  MPI_Datatype type;
  MPI_Datatype complex_type = MPI_DATATYPE_NULL;
};

// The first of gfortran's kinds that is big enough. MPI_UNDEFINED is negative, and so always fits.
FortranKind SelectKind(std::initializer_list<FortranKind> kinds, int precision, int range) {
  for (const FortranKind& kind : kinds) {
    if (precision <= kind.precision && range <= kind.range) return kind;
  }
  Raise(MPI_ERR_ARG, "no Fortran kind has that precision and range");
}

FortranKind SelectRealKind(int precision, int range) {
  if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED) {
    Raise(MPI_ERR_ARG, "arguments p and r are both MPI_UNDEFINED");
  }
  return SelectKind({{6, 37, MPI_REAL4, MPI_COMPLEX8},
                     {15, 307, MPI_REAL8, MPI_COMPLEX16},
                     {18, 4931, MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX},
                     {33, 4931, MPI_REAL16, MPI_COMPLEX32}},
                    precision, range);
}

MPI_Datatype KindType(MPI_Datatype model, int combiner, std::vector<int> arguments) {
  return HandleOf(ParameterizedType(model, {combiner, std::move(arguments), {}, {}, {}}));
}

}  // namespace

void Type_dup(Datatype& oldtype, MPI_Datatype& newtype) {
  newtype = MPI_DATATYPE_NULL;
  const Ref copy = Recipe(Form::kInt, MPI_COMBINER_DUP).Type(oldtype).Build(oldtype.map());
  copy->committed = oldtype.committed;
  newtype = PublishWithAttributes(*copy, oldtype.attributes);
}

void Type_contiguous(Form form, Count count, Datatype& oldtype, MPI_Datatype& newtype) {
  Recipe recipe(form, MPI_COMBINER_CONTIGUOUS);
  recipe.Number(count).Type(oldtype);
  newtype = Publish(*recipe.Build(TypeBuilder().AddBlock(0, count, oldtype).Finish()));
}

void Type_vector(Form form, Count count, Count blocklength, Count stride, Datatype& oldtype,
                 MPI_Datatype& newtype) {
  Recipe recipe(form, MPI_COMBINER_VECTOR);
  recipe.Number(count).Number(blocklength).Number(stride).Type(oldtype);
  const Count bytes = CheckedProduct(stride, oldtype.extent());
  newtype = Publish(
      *recipe.Build(TypeBuilder().AddBlocks(0, count, bytes, blocklength, oldtype).Finish()));
}

void Type_create_hvector(Form form, Count count, Count blocklength, Count stride, Datatype& oldtype,
                         MPI_Datatype& newtype) {
  Recipe recipe(form, MPI_COMBINER_HVECTOR);
  recipe.Number(count).Number(blocklength).Address(stride).Type(oldtype);
  newtype = Publish(
      *recipe.Build(TypeBuilder().AddBlocks(0, count, stride, blocklength, oldtype).Finish()));
}

void Type_indexed(Form form, Counts lengths, Counts displacements, Datatype& oldtype,
                  MPI_Datatype& newtype) {
  Recipe recipe(form, MPI_COMBINER_INDEXED);
  recipe.Number(std::ssize(lengths)).Numbers(lengths).Numbers(displacements).Type(oldtype);
  newtype = Publish(*recipe.Build(Indexed(lengths, displacements, oldtype.extent(), oldtype)));
}

void Type_create_hindexed(Form form, Counts lengths, Counts displacements, Datatype& oldtype,
                          MPI_Datatype& newtype) {
  Recipe recipe(form, MPI_COMBINER_HINDEXED);
  recipe.Number(std::ssize(lengths)).Numbers(lengths).Addresses(displacements).Type(oldtype);
  newtype = Publish(*recipe.Build(Indexed(lengths, displacements, 1, oldtype)));
}

void Type_create_indexed_block(Form form, Count blocklength, Counts displacements,
                               Datatype& oldtype, MPI_Datatype& newtype) {
  Recipe recipe(form, MPI_COMBINER_INDEXED_BLOCK);
  recipe.Number(std::ssize(displacements)).Number(blocklength).Numbers(displacements).Type(oldtype);
  newtype =
      Publish(*recipe.Build(Indexed({&blocklength, 1}, displacements, oldtype.extent(), oldtype)));
}

void Type_create_hindexed_block(Form form, Count blocklength, Counts displacements,
                                Datatype& oldtype, MPI_Datatype& newtype) {
  Recipe recipe(form, MPI_COMBINER_HINDEXED_BLOCK);
  recipe.Number(std::ssize(displacements))
      .Number(blocklength)
      .Addresses(displacements)
      .Type(oldtype);
  newtype = Publish(*recipe.Build(Indexed({&blocklength, 1}, displacements, 1, oldtype)));
}

void Type_create_struct(Form form, Counts lengths, Counts displacements,
                        std::span<const MPI_Datatype> types, MPI_Datatype& newtype) {
  Recipe recipe(form, MPI_COMBINER_STRUCT);
  recipe.Number(std::ssize(lengths)).Numbers(lengths).Addresses(displacements);
  TypeBuilder builder;
  for (size_t i = 0; i < types.size(); ++i) {
    auto& type = Resolve<Datatype>(types[i], "array_of_types");
    recipe.Type(type);
    builder.AddBlock(displacements[i], lengths[i], type);
  }
  newtype = Publish(*recipe.Build(builder.Finish()));
}

void Type_create_resized(Form form, Datatype& oldtype, Count lb, Count extent,
                         MPI_Datatype& newtype) {
  Recipe recipe(form, MPI_COMBINER_RESIZED);
  recipe.Address(lb).Address(extent).Type(oldtype);
  newtype = Publish(*recipe.Build(TypeBuilder().AddBlock(0, 1, oldtype).FinishResized(lb, extent)));
}

void Type_create_subarray(Form form, Counts sizes, Counts subsizes, Counts starts, int order,
                          Datatype& oldtype, MPI_Datatype& newtype) {
  std::vector<Slice> slices;
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] < 1 || subsizes[i] < 0 || starts[i] < 0 || starts[i] > sizes[i] - subsizes[i]) {
      Raise(MPI_ERR_ARG, "in dimension ", i, ", ", subsizes[i], " elements from ", starts[i],
            " on are not within an array of ", sizes[i]);
    }
    slices.push_back({sizes[i], starts[i], subsizes[i]});
  }
  Recipe recipe(form, MPI_COMBINER_SUBARRAY);
  recipe.Int(static_cast<int>(sizes.size())).Numbers(sizes).Numbers(subsizes).Numbers(starts);
  recipe.Int(order).Type(oldtype);
  newtype = Publish(*recipe.Build(ArrayPart(std::move(slices), order, oldtype)));
}

void Type_create_darray(Form form, int size, int rank, Counts gsizes, std::span<const int> distribs,
                        std::span<const int> dargs, std::span<const int> psizes, int order,
                        Datatype& oldtype, MPI_Datatype& newtype) {
  if (rank < 0 || rank >= size)
    RaiseArgument(MPI_ERR_ARG, "rank", "is ", rank, ", but size is ", size);
  std::vector<Slice> slices;
  int below = size;  // The processes in the later dimensions: the grid is always row-major.
  for (size_t i = 0; i < gsizes.size(); ++i) {
    if (psizes[i] < 1 || below % psizes[i] != 0 || (i + 1 == gsizes.size() && below != psizes[i])) {
      RaiseArgument(MPI_ERR_ARG, "array_of_psizes", "must multiply to size, which is ", size);
    }
    below /= psizes[i];
    slices.push_back(
        Distribute(gsizes[i], distribs[i], dargs[i], rank / below % psizes[i], psizes[i]));
  }
  Recipe recipe(form, MPI_COMBINER_DARRAY);
  recipe.Int(size).Int(rank).Int(static_cast<int>(gsizes.size())).Numbers(gsizes);
  recipe.Ints(distribs).Ints(dargs).Ints(psizes).Int(order).Type(oldtype);
  newtype = Publish(*recipe.Build(ArrayPart(std::move(slices), order, oldtype)));
}

void Type_create_f90_real(int p, int r, MPI_Datatype& newtype) {
  newtype = KindType(SelectRealKind(p, r).type, MPI_COMBINER_F90_REAL, {p, r});
}

void Type_create_f90_complex(int p, int r, MPI_Datatype& newtype) {
  newtype = KindType(SelectRealKind(p, r).complex_type, MPI_COMBINER_F90_COMPLEX, {p, r});
}

void Type_create_f90_integer(int r, MPI_Datatype& newtype) {
  const FortranKind kind = SelectKind({{0, 2, MPI_INTEGER1},
                                       {0, 4, MPI_INTEGER2},
                                       {0, 9, MPI_INTEGER4},
                                       {0, 18, MPI_INTEGER8},
                                       {0, 38, MPI_INTEGER16}},
                                      0, r);
  newtype = KindType(kind.type, MPI_COMBINER_F90_INTEGER, {r});
}

}  // namespace limpid::api
