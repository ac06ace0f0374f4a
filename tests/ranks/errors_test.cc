#include <array>
#include <stdexcept>
#include <string>

#include "tests/ranks/support.h"

namespace limpid::test {
namespace {

std::string TextOf(int code) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  return {text.data(), static_cast<size_t>(length)};
}

class BadArguments : public testing::Test {
 protected:
  ErrorsReturn errors_return_;
  MPI_Comm world_ = MPI_COMM_WORLD;
  int value_ = 0;
  int other_ = 0;
};

TEST_F(BadArguments, PointToPoint) {
  EXPECT_EQ(MPI_Send(nullptr, 1, MPI_INT, 0, 0, world_), MPI_ERR_BUFFER);
  EXPECT_EQ(MPI_Send(MPI_IN_PLACE, 1, MPI_INT, 0, 0, world_), MPI_ERR_BUFFER);
  EXPECT_EQ(MPI_Send(&value_, -1, MPI_INT, 0, 0, world_), MPI_ERR_COUNT);
  EXPECT_EQ(MPI_Send_c(&value_, INT64_MAX, MPI_INT, 0, 0, world_), MPI_ERR_COUNT);
  EXPECT_EQ(MPI_Send(&value_, 1, MPI_DATATYPE_NULL, 0, 0, world_), MPI_ERR_TYPE);
  EXPECT_EQ(MPI_Send(&value_, 1, MPI_INT, Size(), 0, world_), MPI_ERR_RANK);
  EXPECT_EQ(MPI_Send(&value_, 1, MPI_INT, MPI_ANY_SOURCE, 0, world_), MPI_ERR_RANK);
  EXPECT_EQ(MPI_Send(&value_, 1, MPI_INT, 0, MPI_ANY_TAG, world_), MPI_ERR_TAG);
  EXPECT_EQ(MPI_Send(&value_, 1, MPI_INT, 0, 0, MPI_COMM_NULL), MPI_ERR_COMM);
  EXPECT_EQ(MPI_Recv(&value_, 1, MPI_INT, 0, -9, world_, MPI_STATUS_IGNORE), MPI_ERR_TAG);
  EXPECT_EQ(MPI_Isend(&value_, 1, MPI_INT, 0, 0, world_, nullptr), MPI_ERR_ARG);
  EXPECT_EQ(MPI_Bsend(&value_, 1, MPI_INT, 0, 0, world_), MPI_ERR_BUFFER);
  MPI_Request request = MPI_REQUEST_NULL;
  EXPECT_EQ(MPI_Start(&request), MPI_ERR_REQUEST);
  EXPECT_EQ(MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE), MPI_ERR_COUNT);
}

TEST_F(BadArguments, Collectives) {
  EXPECT_EQ(MPI_Bcast(&value_, 1, MPI_INT, Size(), world_), MPI_ERR_ROOT);
  EXPECT_EQ(MPI_Allreduce(&value_, &other_, 1, MPI_INT, MPI_OP_NULL, world_), MPI_ERR_OP);
  float real = 0;
  EXPECT_EQ(MPI_Allreduce(MPI_IN_PLACE, &real, 1, MPI_FLOAT, MPI_BAND, world_), MPI_ERR_OP);
  EXPECT_EQ(MPI_Allreduce(&value_, &other_, 1, MPI_INT, MPI_MAXLOC, world_), MPI_ERR_OP);
  EXPECT_EQ(MPI_Allreduce(&value_, &other_, 1, MPI_INT, MPI_REPLACE, world_), MPI_ERR_OP);
  EXPECT_EQ(MPI_Allreduce(&value_, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, world_), MPI_ERR_BUFFER);
  const Ints negative(Size(), -1);
  EXPECT_EQ(MPI_Reduce_scatter(&value_, &other_, negative.data(), MPI_INT, MPI_SUM, world_),
            MPI_ERR_COUNT);
  EXPECT_EQ(MPI_Allgatherv(&value_, 1, MPI_INT, &other_, nullptr, nullptr, MPI_INT, world_),
            MPI_ERR_ARG);
}

TEST_F(BadArguments, Objects) {
  MPI_Datatype type = Strided(1, 2);
  EXPECT_EQ(MPI_Send(&value_, 1, type, 0, 0, world_), MPI_ERR_TYPE);  // Not committed.
  MPI_Datatype stale = type;
  MPI_Type_free(&type);
  type = Strided(1, 2);  // It takes the same slot.
  EXPECT_EQ(MPI_Type_size(stale, &value_), MPI_ERR_TYPE);
  MPI_Type_free(&type);
  type = MPI_INT;
  EXPECT_EQ(MPI_Type_free(&type), MPI_ERR_TYPE);
  EXPECT_EQ(MPI_Comm_free(&world_), MPI_ERR_COMM);
  EXPECT_EQ(MPI_Comm_rank(world_, nullptr), MPI_ERR_ARG);
  MPI_Comm part = world_;
  EXPECT_EQ(MPI_Comm_split(world_, -5, 0, &part), MPI_ERR_ARG);
  EXPECT_EQ(part, MPI_COMM_NULL);
  EXPECT_EQ(MPI_Group_size(MPI_GROUP_NULL, &value_), MPI_ERR_GROUP);
  MPI_Group group = MPI_GROUP_NULL;
  EXPECT_EQ(MPI_Group_incl(MPI_GROUP_EMPTY, 1, &value_, &group), MPI_ERR_RANK);
  EXPECT_EQ(MPI_Comm_set_attr(world_, MPI_TAG_UB, nullptr), MPI_ERR_KEYVAL);
  EXPECT_EQ(MPI_Comm_set_errhandler(world_, MPI_ERRHANDLER_NULL), MPI_ERR_ERRHANDLER);
  EXPECT_EQ(MPI_Free_mem(&value_), MPI_ERR_BASE);
  EXPECT_EQ(MPI_Win_fence(0, MPI_WIN_NULL), MPI_ERR_WIN);
  int position = 0;
  EXPECT_EQ(MPI_Pack(&value_, 1, MPI_INT, &other_, 3, &position, world_), MPI_ERR_TRUNCATE);
  EXPECT_EQ(MPI_Init(nullptr, nullptr), MPI_ERR_OTHER);
}

// The library has a C++ runtime of its own.
TEST(Callbacks, AnExceptionReachesTheCaller) {
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create([](void*, void*, int*, MPI_Datatype*) { throw std::domain_error("mine"); }, 1, &op);
  int in = 1;
  int out = 2;
  EXPECT_THROW(MPI_Reduce_local(&in, &out, 1, MPI_INT, op), std::domain_error);
  EXPECT_EQ(std::uncaught_exceptions(), 0);
  EXPECT_EQ(MPI_Reduce_local(&in, &out, 1, MPI_INT, MPI_SUM), MPI_SUCCESS);
  EXPECT_EQ(out, 3);
  MPI_Op_free(&op);
}

TEST_F(BadArguments, ABroadcastThatIsTooLongFailsOnlyItsReceiver) {
  if (!IsOnOneHost()) GTEST_SKIP();  // Rank 1 may then relay.
  for (const int count : {2, 10'000}) {
    Ints data = Numbers(count, Rank());
    const bool is_short = Rank() == 1;  // A leaf of the tree.
    int error_class = MPI_SUCCESS;
    MPI_Error_class(MPI_Bcast(data.data(), is_short ? 1 : count, MPI_INT, 0, world_), &error_class);
    EXPECT_EQ(error_class, is_short ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    EXPECT_EQ(data.back(), Numbers(count, is_short ? 1 : 0).back());
  }
}

TEST_F(BadArguments, Info) {
  MPI_Info info = MPI_INFO_NULL;
  EXPECT_EQ(MPI_Info_set(info, "a", "b"), MPI_ERR_INFO);
  MPI_Info_create(&info);
  EXPECT_EQ(MPI_Info_set(info, std::string(MPI_MAX_INFO_KEY, 'k').c_str(), "b"), MPI_ERR_INFO_KEY);
  EXPECT_EQ(MPI_Info_set(info, "a", std::string(MPI_MAX_INFO_VAL, 'v').c_str()),
            MPI_ERR_INFO_VALUE);
  EXPECT_EQ(MPI_Info_delete(info, "a"), MPI_ERR_INFO_NOKEY);
  MPI_Info_free(&info);
}

TEST_F(BadArguments, TheErrorStringNamesTheCause) {
  const int code = MPI_Send(&value_, 1, MPI_INT, 4000, 0, world_);
  EXPECT_NE(TextOf(code).find("MPI_Send: argument dest is 4000"), std::string::npos);
}

MPI_Comm handled_comm;
int handled_code;

void Handle(MPI_Comm* comm, int* code, ...) {
  handled_comm = *comm;
  MPI_Error_class(*code, &handled_code);  // A handler may call MPI.
}

TEST(ErrorHandlers, AreCalledAndInherited) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(Handle, &handler);
  MPI_Comm parent = MPI_COMM_NULL;
  MPI_Comm child = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &parent);
  MPI_Comm_set_errhandler(parent, handler);
  MPI_Errhandler_free(&handler);
  MPI_Comm_split(parent, 0, 0, &child);
  MPI_Comm_free(&parent);
  EXPECT_EQ(MPI_Probe(-9, 0, child, MPI_STATUS_IGNORE), MPI_ERR_RANK);
  EXPECT_EQ(handled_comm, child);
  EXPECT_EQ(handled_code, MPI_ERR_RANK);
  EXPECT_EQ(MPI_Comm_call_errhandler(child, MPI_ERR_IO), MPI_SUCCESS);
  EXPECT_EQ(handled_code, MPI_ERR_IO);
  MPI_Comm_free(&child);
}

TEST(ErrorCodes, UsersAddAndRemoveTheirOwn) {
  const ErrorsReturn errors_return;
  int error_class = 0;
  int code = 0;
  int found_class = 0;
  MPI_Add_error_class(&error_class);
  MPI_Add_error_code(error_class, &code);
  MPI_Add_error_string(code, "the basis set is empty");
  MPI_Error_class(code, &found_class);
  EXPECT_GT(error_class, MPI_ERR_LASTCODE);
  EXPECT_EQ(found_class, error_class);
  EXPECT_EQ(TextOf(code), "the basis set is empty");
  EXPECT_EQ(MPI_Remove_error_class(error_class), MPI_ERR_ARG);
  MPI_Remove_error_string(code);
  MPI_Remove_error_code(code);
  EXPECT_EQ(MPI_Remove_error_class(error_class), MPI_SUCCESS);
  EXPECT_EQ(MPI_Error_class(code, &found_class), MPI_ERR_ARG);
}

TEST(ErrorCodes, EveryClassHasAText) {
  for (int code = MPI_SUCCESS; code <= MPI_ERR_ABI; ++code)
    EXPECT_TRUE(TextOf(code).starts_with("MPI_"));
}

}  // namespace
}  // namespace limpid::test
