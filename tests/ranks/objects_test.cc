#include <algorithm>
#include <string>

#include "tests/ranks/support.h"

namespace limpid::test {
namespace {

MPI_Group WorldGroup() {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &group);
  return group;
}

// Frees the group.
Ints Members(MPI_Group group) {
  int size = 0;
  MPI_Group_size(group, &size);
  Ints ranks(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  Ints members(size);
  MPI_Group world = WorldGroup();
  MPI_Group_translate_ranks(group, size, ranks.data(), world, members.data());
  MPI_Group_free(&world);
  MPI_Group_free(&group);
  return members;
}

// As messages on it show them. Frees the communicator.
Ints Members(MPI_Comm comm) {
  const int world_rank = Rank();
  Ints members(Size(comm));
  MPI_Allgather(&world_rank, 1, MPI_INT, members.data(), 1, MPI_INT, comm);
  MPI_Comm_free(&comm);
  return members;
}

Ints Stepping(int first, int step) {
  Ints ranks;
  for (int rank = first; rank >= 0 && rank < Size(); rank += step) ranks.push_back(rank);
  return ranks;
}

TEST(Groups, SetOperations) {
  MPI_Group world = WorldGroup();
  MPI_Group even = MPI_GROUP_NULL;
  MPI_Group reversed = MPI_GROUP_NULL;
  MPI_Group result = MPI_GROUP_NULL;
  int even_range[][3] = {{0, Size() - 1, 2}};
  MPI_Group_range_incl(world, 1, even_range, &even);
  MPI_Group_incl(world, Size(), Stepping(Size() - 1, -1).data(), &reversed);
  MPI_Group_range_excl(world, 1, even_range, &result);
  EXPECT_EQ(Members(result), Stepping(1, 2));
  MPI_Group_excl(world, 1, Ints{0}.data(), &result);
  EXPECT_EQ(Members(result), Stepping(1, 1));
  MPI_Group_intersection(reversed, even, &result);
  EXPECT_EQ(Members(result), Stepping((Size() - 1) / 2 * 2, -2));
  MPI_Group_difference(even, world, &result);
  EXPECT_EQ(result, MPI_GROUP_EMPTY);
  MPI_Group_union(even, world, &result);
  int comparison = 0;
  MPI_Group_compare(result, world, &comparison);
  EXPECT_EQ(comparison, Size() < 3 ? MPI_IDENT : MPI_SIMILAR);
  int rank = 0;
  MPI_Group_rank(even, &rank);
  EXPECT_EQ(rank, Rank() % 2 == 0 ? Rank() / 2 : MPI_UNDEFINED);
  for (MPI_Group* group : {&world, &even, &reversed, &result}) MPI_Group_free(group);
}

TEST(Communicators, Split) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, Rank() % 2, 0, &comm);
  EXPECT_EQ(Members(comm), Stepping(Rank() % 2, 2));
  const Ints neighbours = Members(ThisHost(-Rank()));
  EXPECT_TRUE(std::ranges::is_sorted(neighbours, std::greater()));
  EXPECT_EQ(std::ranges::count(neighbours, Rank()), 1);
  MPI_Comm_split(MPI_COMM_WORLD, Rank() == 0 ? MPI_UNDEFINED : 5, 0, &comm);
  EXPECT_TRUE(Rank() == 0 ? comm == MPI_COMM_NULL : Members(comm) == Stepping(1, 1));
}

TEST(Communicators, CreateWithDisjointGroups) {
  MPI_Group world = WorldGroup();
  MPI_Group mine = MPI_GROUP_NULL;
  const Ints members = Stepping(Rank() % 3, 3);
  MPI_Group_incl(world, static_cast<int>(members.size()), members.data(), &mine);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_create(MPI_COMM_WORLD, mine, &comm);
  EXPECT_EQ(Members(comm), members);
  if (Rank() % 3 == 0) {
    MPI_Comm_create_group(MPI_COMM_WORLD, mine, 7, &comm);
    EXPECT_EQ(Members(comm), members);
  }
  MPI_Comm_create(MPI_COMM_WORLD, MPI_GROUP_EMPTY, &comm);
  EXPECT_EQ(comm, MPI_COMM_NULL);
  MPI_Group_free(&mine);
  MPI_Group_free(&world);
}

TEST(Communicators, DuplicatesKeepTheirTrafficApart) {
  std::vector<MPI_Comm> comms(40);
  std::vector<MPI_Request> requests(comms.size());
  const Ints sent = Numbers(40, 0);
  for (size_t i = 0; i < comms.size(); ++i) {
    MPI_Comm_dup(i == 0 ? MPI_COMM_WORLD : comms[i / 2], &comms[i]);
    MPI_Isend(&sent[i], 1, MPI_INT, Next(), 0, comms[i], &requests[i]);
  }
  int comparison = 0;
  MPI_Comm_compare(comms[0], MPI_COMM_WORLD, &comparison);
  EXPECT_EQ(comparison, MPI_CONGRUENT);
  for (size_t i = comms.size(); i-- > 0;) {
    int received = 0;
    MPI_Recv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], MPI_STATUS_IGNORE);
    EXPECT_EQ(received, sent[i]);
    MPI_Comm_free(&comms[i]);
  }
  MPI_Waitall(40, requests.data(), MPI_STATUSES_IGNORE);
}

struct Log {
  Ints deleted;
  int error = MPI_SUCCESS;
};

template <class Handle>
int Record(Handle /*owner*/, int /*key*/, void* value, void* log) {
  static_cast<Log*>(log)->deleted.push_back(*static_cast<int*>(value));
  return static_cast<Log*>(log)->error;
}

TEST(Attributes, AreCopiedAndDeletedByTheirCallbacks) {
  Log log;
  Ints values{1, 2, 3};
  int copied = MPI_KEYVAL_INVALID;
  int dropped = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, Record<MPI_Comm>, &copied, &log);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, Record<MPI_Comm>, &dropped, &log);
  MPI_Comm original = MPI_COMM_NULL;
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &original);
  MPI_Comm_set_attr(original, copied, values.data());
  MPI_Comm_set_attr(original, copied, &values[1]);
  MPI_Comm_set_attr(original, dropped, &values[2]);
  MPI_Comm_dup(original, &copy);
  int* value = nullptr;
  int found = 0;
  MPI_Comm_get_attr(copy, copied, static_cast<void*>(&value), &found);
  EXPECT_EQ(value, &values[1]);
  MPI_Comm_get_attr(copy, dropped, static_cast<void*>(&value), &found);
  EXPECT_FALSE(found);
  MPI_Comm_free_keyval(&copied);
  MPI_Comm_free_keyval(&dropped);
  MPI_Comm_free(&original);
  MPI_Comm_free(&copy);
  EXPECT_EQ(log.deleted, (Ints{1, 3, 2, 2}));
}

TEST(Attributes, AFailingCallbackKeepsTheObject) {
  const ErrorsReturn errors_return;
  Log log{{}, MPI_ERR_IO};
  int key = MPI_KEYVAL_INVALID;
  MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, Record<MPI_Datatype>, &key, &log);
  MPI_Datatype type = Strided(2, 2);
  MPI_Type_set_attr(type, key, &key);
  EXPECT_EQ(MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr), MPI_ERR_KEYVAL);
  EXPECT_EQ(MPI_Type_free(&type), MPI_ERR_IO);
  log.error = MPI_SUCCESS;
  EXPECT_EQ(MPI_Type_free(&type), MPI_SUCCESS);
  EXPECT_EQ(log.deleted.size(), 2);
  MPI_Type_free_keyval(&key);
}

TEST(Attributes, Predefined) {
  int* limit = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&limit), &found);
  ASSERT_TRUE(found);
  EXPECT_EQ(*limit, INT32_MAX);
}

TEST(Names, AreCutToFit) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  MPI_Type_get_name(MPI_DOUBLE_INT, name.data(), &length);
  EXPECT_STREQ(name.data(), "MPI_DOUBLE_INT");
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  MPI_Comm_set_name(comm, " halo  ");
  MPI_Comm_get_name(comm, name.data(), &length);
  EXPECT_STREQ(name.data(), " halo");
  MPI_Comm_set_name(comm, std::string(500, 'x').c_str());
  MPI_Comm_get_name(comm, name.data(), &length);
  EXPECT_EQ(length, MPI_MAX_OBJECT_NAME - 1);
  MPI_Comm_free(&comm);
}

TEST(Info, KeepsKeysInOrder) {
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info copy = MPI_INFO_NULL;
  MPI_Info_create(&info);
  for (const char* key : {"c", "a", "b", "a"}) MPI_Info_set(info, key, "a value");
  MPI_Info_dup(info, &copy);
  MPI_Info_delete(info, "c");
  std::array<char, MPI_MAX_INFO_KEY> text{};
  MPI_Info_get_nthkey(info, 1, text.data());
  EXPECT_STREQ(text.data(), "b");
  int count = 0;
  MPI_Info_get_nkeys(copy, &count);
  EXPECT_EQ(count, 3);
  int room = 4;
  int found = 0;
  MPI_Info_get_string(copy, "c", &room, text.data(), &found);
  EXPECT_STREQ(text.data(), "a v");
  EXPECT_EQ(room, 8);
  MPI_Info_get(MPI_INFO_ENV, "maxprocs", 10, text.data(), &found);
  EXPECT_EQ(text.data(), std::to_string(Size()));
  MPI_Info_free(&info);
  MPI_Info_free(&copy);
}

TEST(Handles, SurviveConversionToInt) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  EXPECT_EQ(MPI_Comm_fromint(MPI_Comm_toint(comm)), comm);
  EXPECT_EQ(MPI_Type_f2c(MPI_Type_c2f(MPI_INT)), MPI_INT);
  MPI_Comm_free(&comm);
}

}  // namespace
}  // namespace limpid::test
