#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <filesystem>

#include "tests/ranks/forms.h"

namespace limpid::test {
namespace {

constexpr int kLarge = 50'000;
constexpr const char* kAwkward = " a \"b\"\n:$HOME ";

std::string Program() { return testing::internal::GetArgvs()[0]; }

// What parents and children do together.
void Cooperate(MPI_Comm inter, bool is_child) {
  int others = 0;
  MPI_Comm_remote_size(inter, &others);
  MPI_Comm all = MPI_COMM_NULL;
  MPI_Intercomm_merge(inter, is_child ? 1 : 0, &all);
  EXPECT_EQ(Rank(all), Rank(inter) + (is_child ? others : 0));
  const int next = (Rank(all) + 1) % Size(all);
  const int previous = (Rank(all) + Size(all) - 1) % Size(all);
  Ints data = Numbers(kLarge, Rank(all));
  MPI_Sendrecv_replace(data.data(), kLarge, MPI_INT, next, 0, previous, 0, all, MPI_STATUS_IGNORE);
  EXPECT_EQ(data, Numbers(kLarge, previous));

  int counter = 0;
  const int one = 1;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, all, &window);
  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
  MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
  MPI_Win_unlock(0, window);
  MPI_Win_free(&window);
  EXPECT_EQ(counter, Rank(all) == 0 ? Size(all) : 0);
  MPI_Comm_free(&all);
  MPI_Comm_disconnect(&inter);
}

TEST(DynamicProcesses, ChildrenGetTheirArgumentsAndJoinIn) {
  char* arguments[] = {const_cast<char*>(kAwkward), nullptr};
  MPI_Comm children = MPI_COMM_NULL;
  Ints codes(2, -1);
  MPI_Comm_spawn(Program().c_str(), arguments, 2, MPI_INFO_NULL, Size() - 1, MPI_COMM_WORLD,
                 &children, codes.data());
  EXPECT_EQ(codes, Ints(2, MPI_SUCCESS));
  Cooperate(children, false);

  std::string program = Program();
  char* commands[] = {program.data(), program.data()};
  char** lists[] = {arguments, arguments};
  const Ints counts{1, 1};
  MPI_Info infos[] = {MPI_INFO_NULL, InfoWith("wdir", "/")};
  MPI_Comm_spawn_multiple(2, commands, lists, counts.data(), infos, 0, MPI_COMM_WORLD, &children,
                          MPI_ERRCODES_IGNORE);
  MPI_Info_free(&infos[1]);
  Cooperate(children, false);
}

TEST(DynamicProcesses, AMissingProgramIsAnErrorOnAllRanks) {
  const ErrorsReturn errors;
  MPI_Comm children = MPI_COMM_NULL;
  EXPECT_EQ(MPI_Comm_spawn("./no such program", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                           &children, MPI_ERRCODES_IGNORE),
            MPI_ERR_SPAWN);
}

TEST(DynamicProcesses, GroupsMeetAtAPublishedPort) {
  if (Size() == 1) GTEST_SKIP();
  const Sides sides;
  char port[MPI_MAX_PORT_NAME] = "";
  if (Rank() == 0) MPI_Open_port(MPI_INFO_NULL, port);
  if (Rank() == 0) MPI_Publish_name("a service", MPI_INFO_NULL, port);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Comm inter = MPI_COMM_NULL;
  if (Sides::is_low()) {
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, sides.local, &inter);
  } else {
    MPI_Lookup_name("a service", MPI_INFO_NULL, port);
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, sides.local, &inter);
  }
  Cooperate(inter, !Sides::is_low());
  if (Rank() == 0) MPI_Unpublish_name("a service", MPI_INFO_NULL, port);
  if (Rank() == 0) MPI_Close_port(port);
  MPI_Barrier(MPI_COMM_WORLD);

  const ErrorsReturn errors;
  EXPECT_EQ(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter), MPI_ERR_PORT);
  EXPECT_EQ(MPI_Comm_connect("host:27", MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter), MPI_ERR_PORT);
  EXPECT_EQ(MPI_Lookup_name("a service", MPI_INFO_NULL, port), MPI_ERR_NAME);
  EXPECT_EQ(MPI_Unpublish_name("a service", MPI_INFO_NULL, port), MPI_ERR_SERVICE);
}

TEST(DynamicProcesses, TwoRanksJoinOverASocket) {
  MPI_Comm host = ThisHost();
  int owner = getpid();
  MPI_Bcast(&owner, 1, MPI_INT, 0, host);
  sockaddr_un name{AF_UNIX, {}};
  ("limpid-test-" + std::to_string(owner)).copy(name.sun_path + 1, 40);
  const auto* address = reinterpret_cast<const sockaddr*>(&name);
  const int own = socket(AF_UNIX, SOCK_STREAM, 0);
  if (Rank(host) == 0) {
    ASSERT_EQ(bind(own, address, sizeof name) + listen(own, 1), 0);
  }
  MPI_Barrier(host);
  if (Size(host) > 1 && Rank(host) < 2) {
    const int line = Rank(host) == 0 ? accept(own, nullptr, nullptr)
                                     : connect(own, address, sizeof name) + dup(own);
    MPI_Comm inter = MPI_COMM_NULL;
    MPI_Comm_join(line, &inter);
    close(line);
    Cooperate(inter, Rank(host) == 1);
  }
  close(own);
  MPI_Comm_free(&host);
}

}  // namespace

bool ServeAsChild(int argc, char** argv) {
  MPI_Comm parent = MPI_COMM_NULL;
  MPI_Comm_get_parent(&parent);
  if (parent == MPI_COMM_NULL) return false;
  int* program = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, static_cast<void*>(&program), &found);
  EXPECT_EQ(std::filesystem::current_path() == "/", *program == 1);
  EXPECT_EQ(std::vector<std::string>(argv + 1, argv + argc), std::vector<std::string>{kAwkward});
  Cooperate(parent, true);
  MPI_Comm_get_parent(&parent);
  EXPECT_EQ(parent, MPI_COMM_NULL);
  return true;
}

}  // namespace limpid::test
