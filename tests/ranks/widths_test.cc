#include <utility>

#include "tests/ranks/forms.h"

// Both widths of the functions that other tests call in just one.
namespace limpid::test {
namespace {

using BothWidths = InEachForm;
IN_BOTH_WIDTHS(BothWidths);

TEST_P(BothWidths, SendsInEveryMode) {
  constexpr int kModes = 11;
  const Ints out = Numbers(kModes, Rank());
  Ints in(kModes);
  std::vector<MPI_Request> receives(kModes);
  std::vector<MPI_Request> sends(kModes, MPI_REQUEST_NULL);
  for (int i = 0; i < kModes; ++i)
    CALL(Irecv, &in[i], 1, MPI_INT, Previous(), i, MPI_COMM_WORLD, &receives[i]);
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  MPI_Barrier(MPI_COMM_WORLD);
#define MESSAGE(i) &out.at(i), 1, MPI_INT, Next(), i, MPI_COMM_WORLD
  CALL(Bsend, MESSAGE(0));
  CALL(Rsend, MESSAGE(1));
  CALL(Ssend, MESSAGE(2));
  CALL(Isend, MESSAGE(3), &sends[3]);
  CALL(Ibsend, MESSAGE(4), &sends[4]);
  CALL(Irsend, MESSAGE(5), &sends[5]);
  CALL(Issend, MESSAGE(6), &sends[6]);
  CALL(Send_init, MESSAGE(7), &sends[7]);
  CALL(Bsend_init, MESSAGE(8), &sends[8]);
  CALL(Rsend_init, MESSAGE(9), &sends[9]);
  CALL(Ssend_init, MESSAGE(10), &sends[10]);
#undef MESSAGE
  MPI_Startall(4, &sends[7]);
  MPI_Waitall(kModes, receives.data(), MPI_STATUSES_IGNORE);
  MPI_Waitall(kModes, sends.data(), MPI_STATUSES_IGNORE);
  EXPECT_EQ(in, Numbers(kModes, Previous()));
  for (int i = 7; i < kModes; ++i) MPI_Request_free(&sends[i]);
  void* buffer = nullptr;
  MPI_Buffer_detach(static_cast<void*>(&buffer), in.data());
}

TEST_P(BothWidths, ReceivesOfEveryKind) {
  const int me = Rank();
  Ints in(6, me);
  MPI_Status status;
  MPI_Message message = MPI_MESSAGE_NULL;
  CALL(Sendrecv, &me, 1, MPI_INT, Next(), 0, in.data(), 1, MPI_INT, Previous(), 0, MPI_COMM_WORLD,
       &status);
  CALL(Sendrecv_replace, &in[1], 1, MPI_INT, Next(), 0, Previous(), 0, MPI_COMM_WORLD, &status);
  MPI_Request sends[4];
  for (MPI_Request& send : sends) MPI_Isend(&me, 1, MPI_INT, Next(), 0, MPI_COMM_WORLD, &send);
  CALL(Recv, &in[5], 1, MPI_INT, Previous(), 0, MPI_COMM_WORLD, &status);
  MPI_Mprobe(Previous(), 0, MPI_COMM_WORLD, &message, &status);
  CALL(Mrecv, &in[2], 1, MPI_INT, &message, &status);
  MPI_Mprobe(Previous(), 0, MPI_COMM_WORLD, &message, &status);
  CALL(Imrecv, &in[3], 1, MPI_INT, &message, &request_);
  Finish();
  CALL(Recv_init, &in[4], 1, MPI_INT, Previous(), 0, MPI_COMM_WORLD, &request_);
  MPI_Start(&request_);
  MPI_Wait(&request_, &status);
  MPI_Request_free(&request_);
  MPI_Waitall(4, sends, MPI_STATUSES_IGNORE);
  EXPECT_EQ(in, Ints(6, Previous()));
  EitherOut elements;
  MPI_Count more = 0;
  CALL(Get_elements, &status, MPI_SHORT, elements);
  MPI_Get_elements_x(&status, MPI_BYTE, &more);
  EXPECT_EQ(elements.value(), 2);
  EXPECT_EQ(more, 4);
}

TEST_P(BothWidths, ConstructorsThatAllPickTheSameInts) {
  const Either ones{1, 1};
  const Either indices{1, 3};
  const MPI_Aint bytes[] = {4, 12};
  const MPI_Datatype ints[] = {MPI_INT, MPI_INT};
  const Either sizes{2, 2};
  const Either part{2, 1};
  const Either starts{0, 1};
  const Ints spread{MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_DFLT_DARG, 2};
  MPI_Datatype types[7];
  CALL(Type_indexed, 2, ones, indices, MPI_INT, &types[0]);
  CALL(Type_create_indexed_block, 2, 1, indices, MPI_INT, &types[1]);
  CALL(Type_create_hindexed_block, 2, 1, bytes, MPI_INT, &types[2]);
  CALL(Type_create_struct, 2, ones, bytes, ints, &types[3]);
  CALL(Type_create_subarray, 2, sizes, part, starts, MPI_ORDER_C, MPI_INT, &types[4]);
  CALL(Type_create_darray, 2, 1, 1, Either{4}, spread.data(), &spread[1], &spread[2], MPI_ORDER_C,
       MPI_INT, &types[5]);
  CALL(Type_create_resized, types[0], -4, 40, &types[6]);
  EitherOut low;
  EitherOut extent;
  CALL(Type_get_extent, types[6], low, extent);
  EXPECT_EQ(low.value() + extent.value(), 36);
  for (MPI_Datatype made : types) {
    const Committed type(made);
    CALL(Type_get_true_extent, type, low, extent);
    EXPECT_EQ(std::pair(low.value(), extent.value()), std::pair(4L, 12L));
    EitherOut size;
    CALL(Pack_size, 1, type, MPI_COMM_WORLD, size);
    EXPECT_EQ(size.value(), 8);
    Ints packed(2);
    Ints back(4);
    CALL(Pack, Ints{0, 1, 2, 3}.data(), 1, type, packed.data(), 8, EitherOut(), MPI_COMM_WORLD);
    CALL(Unpack, packed.data(), 8, EitherOut(), back.data(), 1, type, MPI_COMM_WORLD);
    EXPECT_EQ(back, (Ints{0, 1, 0, 3}));
    // A file's layout is rebuilt from the constructor's arguments.
    MPI_File file = MPI_FILE_NULL;
    MPI_File_open(MPI_COMM_SELF, "/dev/null", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, 0, MPI_INT, type, "external32", MPI_INFO_NULL);
    MPI_Offset second = 0;
    MPI_File_get_byte_offset(file, 1, &second);
    EXPECT_EQ(second, 12);
    MPI_File_close(&file);
  }
}

TEST_P(BothWidths, External32IsBigEndianWithFixedSizes) {
  const auto round_trip = [](auto value, MPI_Datatype type, const std::vector<uint8_t>& expected) {
    EitherOut size;
    CALL(Pack_external_size, "external32", 1, type, size);
    std::vector<uint8_t> packed(size.value());
    CALL(Pack_external, "external32", &value, 1, type, packed.data(), size.value(), EitherOut());
    EXPECT_EQ(packed, expected);
    decltype(value) back{};
    CALL(Unpack_external, "external32", packed.data(), size.value(), EitherOut(), &back, 1, type);
    EXPECT_EQ(back, value);
  };
  round_trip(0x01020304, MPI_INT, {1, 2, 3, 4});
  round_trip(-2L, MPI_LONG, {255, 255, 255, 254});
  round_trip(0xFFFFFFFEUL, MPI_UNSIGNED_LONG, {255, 255, 255, 254});
  round_trip(L'\u20ac', MPI_WCHAR, {0x20, 0xAC});
  round_trip(-1.5L, MPI_LONG_DOUBLE, {0xBF, 0xFF, 0x80, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  round_trip(0.0L, MPI_LONG_DOUBLE, std::vector<uint8_t>(16));
  round_trip(std::pair(1.0F, 2.0F), MPI_C_FLOAT_COMPLEX, {0x3F, 0x80, 0, 0, 0x40, 0, 0, 0});
  round_trip(std::pair(short{1}, 2), MPI_SHORT_INT, {0, 1, 0, 0, 0, 2});
}

TEST_P(BothWidths, OneSidedOperations) {
  Ints memory(4);
  MPI_Win window = MPI_WIN_NULL;
  CALL(Win_create, memory.data(), 16, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  const int five = 5;
  Ints got(4);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, Next(), 0, window);
  CALL(Rput, &five, 1, MPI_INT, Next(), 0, 1, MPI_INT, window, &request_);
  Finish();
  CALL(Put, &five, 1, MPI_INT, Next(), 2, 1, MPI_INT, window);
  CALL(Accumulate, &five, 1, MPI_INT, Next(), 1, 1, MPI_INT, MPI_SUM, window);
  CALL(Raccumulate, &five, 1, MPI_INT, Next(), 1, 1, MPI_INT, MPI_SUM, window, &request_);
  Finish();
  CALL(Get_accumulate, &five, 1, MPI_INT, got.data(), 1, MPI_INT, Next(), 1, 1, MPI_INT, MPI_SUM,
       window);
  CALL(Rget_accumulate, &five, 1, MPI_INT, &got[1], 1, MPI_INT, Next(), 1, 1, MPI_INT, MPI_SUM,
       window, &request_);
  Finish();
  MPI_Win_flush(Next(), window);
  CALL(Get, &got[2], 1, MPI_INT, Next(), 0, 1, MPI_INT, window);
  CALL(Rget, &got[3], 1, MPI_INT, Next(), 1, 1, MPI_INT, window, &request_);
  Finish();
  MPI_Win_sync(window);
  MPI_Win_unlock(Next(), window);
  MPI_Win_free(&window);
  EXPECT_EQ(got, (Ints{10, 15, 5, 20}));
  EXPECT_EQ(memory, (Ints{5, 20, 5, 0}));
  CALL(Reduce_local, memory.data(), got.data(), 2, MPI_INT, MPI_SUM);
  EXPECT_EQ(got[1], 35);

  for (const bool shared : {false, true}) {
    void* base = nullptr;
    if (shared)
      CALL(Win_allocate_shared, 24, 8, MPI_INFO_NULL, MPI_COMM_SELF, static_cast<void*>(&base),
           &window);
    if (!shared)
      CALL(Win_allocate, 24, 8, MPI_INFO_NULL, MPI_COMM_SELF, static_cast<void*>(&base), &window);
    MPI_Aint size = 0;
    EitherOut unit;
    void* again = nullptr;
    CALL(Win_shared_query, window, 0, &size, unit, static_cast<void*>(&again));
    EXPECT_EQ(size / unit.value(), 3);
    EXPECT_EQ(again, base);
    MPI_Win_free(&window);
  }
}

}  // namespace
}  // namespace limpid::test
