#include <array>
#include <string>

#include "tests/ranks/support.h"

namespace limpid::test {
namespace {

struct Decoded {
  explicit Decoded(MPI_Datatype type) {
    std::array<MPI_Count, 4> sizes{};
    MPI_Type_get_envelope_c(type, sizes.data(), &sizes[1], &sizes[2], &sizes[3], &combiner);
    integers.resize(sizes[0]);
    addresses.resize(sizes[1]);
    large_counts.resize(sizes[2]);
    types.resize(sizes[3]);
    MPI_Type_get_contents_c(type, sizes[0], sizes[1], sizes[2], sizes[3], integers.data(),
                            addresses.data(), large_counts.data(), types.data());
  }

  int combiner = 0;
  Ints integers;
  std::vector<MPI_Aint> addresses;
  std::vector<MPI_Count> large_counts;
  std::vector<MPI_Datatype> types;
};

void ExpectContents(MPI_Datatype& type, int combiner, const Ints& integers,
                    const std::vector<MPI_Aint>& addresses = {},
                    const std::vector<MPI_Count>& large_counts = {}) {
  const Decoded decoded(type);
  EXPECT_EQ(decoded.combiner, combiner);
  EXPECT_EQ(decoded.integers, integers);
  EXPECT_EQ(decoded.addresses, addresses);
  EXPECT_EQ(decoded.large_counts, large_counts);
  EXPECT_EQ(decoded.types.at(0), MPI_INT);
  MPI_Type_free(&type);
}

TEST(Datatypes, DecodeAsTheyWereMade) {
  const int lengths[] = {1, 2};
  const int sizes[] = {4, 6};
  const MPI_Aint offsets[] = {8, 32};
  const MPI_Count large[] = {3, 5};
  const MPI_Datatype types[] = {MPI_INT, MPI_CHAR};
  const int kinds[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_CYCLIC};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_dup(MPI_INT, &type);
  ExpectContents(type, MPI_COMBINER_DUP, {});
  MPI_Type_contiguous(3, MPI_INT, &type);
  ExpectContents(type, MPI_COMBINER_CONTIGUOUS, {3});
  MPI_Type_vector(3, 2, -5, MPI_INT, &type);
  ExpectContents(type, MPI_COMBINER_VECTOR, {3, 2, -5});
  MPI_Type_create_hvector(3, 2, 40, MPI_INT, &type);
  ExpectContents(type, MPI_COMBINER_HVECTOR, {3, 2}, {40});
  MPI_Type_indexed(2, lengths, sizes, MPI_INT, &type);
  ExpectContents(type, MPI_COMBINER_INDEXED, {2, 1, 2, 4, 6});
  MPI_Type_create_hindexed(2, lengths, offsets, MPI_INT, &type);
  ExpectContents(type, MPI_COMBINER_HINDEXED, {2, 1, 2}, {8, 32});
  MPI_Type_create_indexed_block(2, 1, sizes, MPI_INT, &type);
  ExpectContents(type, MPI_COMBINER_INDEXED_BLOCK, {2, 1, 4, 6});
  MPI_Type_create_hindexed_block(2, 1, offsets, MPI_INT, &type);
  ExpectContents(type, MPI_COMBINER_HINDEXED_BLOCK, {2, 1}, {8, 32});
  MPI_Type_create_struct(2, lengths, offsets, types, &type);
  ExpectContents(type, MPI_COMBINER_STRUCT, {2, 1, 2}, {8, 32});
  MPI_Type_create_subarray(2, sizes, lengths, lengths, MPI_ORDER_C, MPI_INT, &type);
  ExpectContents(type, MPI_COMBINER_SUBARRAY, {2, 4, 6, 1, 2, 1, 2, MPI_ORDER_C});
  MPI_Type_create_darray(2, 1, 2, sizes, kinds, lengths, lengths, MPI_ORDER_C, MPI_INT, &type);
  ExpectContents(type, MPI_COMBINER_DARRAY,
                 {2, 1, 2, 4, 6, kinds[0], kinds[1], 1, 2, 1, 2, MPI_ORDER_C});
  MPI_Type_create_resized(MPI_INT, -4, 12, &type);
  ExpectContents(type, MPI_COMBINER_RESIZED, {}, {-4, 12});
  MPI_Type_create_hindexed_c(2, large, large, MPI_INT, &type);
  ExpectContents(type, MPI_COMBINER_HINDEXED, {}, {}, {2, 3, 5, 3, 5});
}

TEST(Datatypes, PartsOutliveTheirHandles) {
  MPI_Datatype inner = Strided(2, 3);
  MPI_Datatype outer = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, inner, &outer);
  MPI_Type_free(&inner);
  inner = Decoded(outer).types.at(0);
  MPI_Type_free(&outer);
  ExpectContents(inner, MPI_COMBINER_VECTOR, {2, 1, 3});
}

TEST(Datatypes, SizesPastTwoGibibytes) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector_c(MPI_Count{1} << 32, 1, 2, MPI_INT, &type);
  int small = 0;
  MPI_Count size = 0;
  MPI_Count low = -1;
  MPI_Count extent = 0;
  MPI_Type_size(type, &small);
  MPI_Type_size_c(type, &size);
  MPI_Type_get_true_extent_x(type, &low, &extent);
  EXPECT_EQ(small, MPI_UNDEFINED);
  EXPECT_EQ(size, MPI_Count{1} << 34);
  EXPECT_EQ(extent, (MPI_Count{1} << 35) - 4);
  const ErrorsReturn errors_return;
  MPI_Datatype too_large = MPI_DATATYPE_NULL;
  EXPECT_EQ(MPI_Type_contiguous_c(MPI_Count{1} << 32, type, &too_large), MPI_ERR_COUNT);
  MPI_Type_free(&type);
}

TEST(Datatypes, AbsoluteAddresses) {
  struct {
    double real;
    int whole;
  } sent{0.5, Rank()}, received{};
  const auto describe = [](auto& value) {
    const int lengths[] = {1, 1};
    const MPI_Datatype types[] = {MPI_INT, MPI_DOUBLE};
    std::array<MPI_Aint, 2> addresses{};
    MPI_Get_address(&value.whole, addresses.data());
    addresses[1] = MPI_Aint_add(addresses[0], MPI_Aint_diff(0, sizeof(double)));
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_struct(2, lengths, addresses.data(), types, &type);
    return type;
  };
  MPI_Sendrecv(MPI_BOTTOM, 1, Committed(describe(sent)), Next(), 0, MPI_BOTTOM, 1,
               Committed(describe(received)), Previous(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  EXPECT_EQ(received.real, 0.5);
  EXPECT_EQ(received.whole, Previous());
}

TEST(Datatypes, ElementsOfAPartialMessage) {
  MPI_Status status;
  MPI_Status_set_elements(&status, MPI_DOUBLE_INT, 3);
  EXPECT_EQ(CountIn(status, MPI_BYTE), 20);
  EXPECT_EQ(CountIn(status, MPI_DOUBLE_INT), MPI_UNDEFINED);
  int elements = 0;
  MPI_Get_elements(&status, MPI_DOUBLE_INT, &elements);
  EXPECT_EQ(elements, 3);
  MPI_Get_elements(&status, MPI_DOUBLE, &elements);
  EXPECT_EQ(elements, MPI_UNDEFINED);
}

TEST(Datatypes, FortranKindsAndPairs) {
  MPI_Datatype first = MPI_DATATYPE_NULL;
  MPI_Datatype again = MPI_DATATYPE_NULL;
  MPI_Type_create_f90_real(10, MPI_UNDEFINED, &first);
  MPI_Type_create_f90_real(10, MPI_UNDEFINED, &again);
  EXPECT_EQ(first, again);
  EXPECT_EQ(Decoded(first).integers, (Ints{10, MPI_UNDEFINED}));
  double sum = 1;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, first, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(sum, Size());
  MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &first);
  EXPECT_EQ(first, MPI_COMPLEX16);
  MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &first);
  EXPECT_EQ(first, MPI_DOUBLE_INT);
}

TEST(Datatypes, NestingHasAStatedLimit) {
  const ErrorsReturn errors_return;
  MPI_Datatype type = Strided(1, 1);
  MPI_Datatype outer = MPI_DATATYPE_NULL;
  int depth = 1;
  for (; MPI_Type_contiguous(1, type, &outer) == MPI_SUCCESS; ++depth) {
    MPI_Type_free(&type);
    type = outer;
  }
  MPI_Type_free(&type);
  EXPECT_EQ(depth, 4096);
}

}  // namespace
}  // namespace limpid::test
