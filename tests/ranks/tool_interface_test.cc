#include <algorithm>

#include "tests/ranks/support.h"

namespace limpid::test {
namespace {

class ToolInterface : public testing::Test {
 protected:
  ToolInterface() { MPI_T_init_thread(MPI_THREAD_SINGLE, &number_); }
  ~ToolInterface() override {
    MPI_T_finalize();
    EXPECT_EQ(MPI_T_cvar_get_num(&number_), MPI_T_ERR_NOT_INITIALIZED);
  }

  int* Room() { return &(length_ = sizeof name_); }

  // Leaves one message that has come before its receive.
  static void SendEarly(int tag) {
    static constexpr int kValue = 1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(&kValue, 1, MPI_INT, 0, tag, MPI_COMM_SELF, &request);
    MPI_Request_free(&request);
    MPI_Probe(0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  }
  void Receive() {
    MPI_Recv(&number_, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  }

  int number_ = 0;
  int index_ = -1;
  char name_[64] = "";
  int length_ = 0;
};

TEST_F(ToolInterface, ControlVariablesAreTheParameters) {
  EXPECT_EQ(MPI_T_cvar_get_index("nonsense", &index_), MPI_T_ERR_INVALID_NAME);
  MPI_T_cvar_get_index("memchecker_strict", &index_);
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_T_enum choices = MPI_T_ENUM_NULL;
  MPI_T_cvar_get_info(index_, name_, Room(), nullptr, &type, &choices, nullptr, nullptr, nullptr,
                      nullptr);
  EXPECT_STREQ(name_, "memchecker_strict");
  EXPECT_EQ(type, MPI_INT);
  MPI_T_enum_get_info(choices, &number_, nullptr, &length_);
  EXPECT_EQ((Ints{number_, length_}), (Ints{2, 18}));
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  MPI_T_cvar_handle_alloc(index_, nullptr, &handle, &number_);
  MPI_T_cvar_read(handle, &number_);
  MPI_T_enum_get_item(choices, number_, nullptr, name_, Room());
  EXPECT_STREQ(name_, "false");
  EXPECT_EQ(MPI_T_cvar_write(handle, &number_), MPI_T_ERR_CVAR_SET_NEVER);
  MPI_T_cvar_handle_free(&handle);
  EXPECT_EQ(MPI_T_cvar_read(handle, &number_), MPI_T_ERR_INVALID_HANDLE);
}

TEST_F(ToolInterface, TheCategoriesHoldEverythingOnce) {
  int categories = 0;
  MPI_T_category_get_num(&categories);
  Ints members[3];
  for (int category = 0; category < categories; ++category) {
    Ints counts(4);
    MPI_T_category_get_info(category, name_, Room(), nullptr, nullptr, counts.data(), &counts[1],
                            &counts[3]);
    MPI_T_category_get_num_events(category, &counts[2]);
    MPI_T_category_get_index(name_, &index_);
    EXPECT_EQ(index_, category);
    const auto more = [&](int kind) {
      members[kind].resize(members[kind].size() + counts[kind]);
      return std::to_address(members[kind].end() - counts[kind]);
    };
    MPI_T_category_get_cvars(category, counts[0], more(0));
    MPI_T_category_get_pvars(category, counts[1], more(1));
    MPI_T_category_get_events(category, counts[2], more(2));
    EXPECT_EQ(MPI_T_category_get_categories(category, counts[3], nullptr), MPI_SUCCESS);
  }
  Ints totals(3);
  MPI_T_cvar_get_num(totals.data());
  MPI_T_pvar_get_num(&totals[1]);
  MPI_T_event_get_num(&totals[2]);
  for (int kind = 0; kind < 3; ++kind) {
    Ints each(totals[kind]);
    std::iota(each.begin(), each.end(), 0);
    std::ranges::sort(members[kind]);
    EXPECT_EQ(members[kind], each);
  }
  EXPECT_EQ(MPI_T_category_changed(&number_), MPI_SUCCESS);
}

TEST_F(ToolInterface, PerformanceVariablesFollowTheTraffic) {
  MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
  MPI_T_pvar_session_create(&session);
  const auto open = [&](const char* name, int var_class) {
    MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
    MPI_T_pvar_get_index(name, var_class, &index_);
    MPI_T_pvar_handle_alloc(session, index_, nullptr, &handle, &number_);
    return handle;
  };
  const auto read = [&](MPI_T_pvar_handle handle) {
    unsigned long long value = 0;
    MPI_T_pvar_read(session, handle, &value);
    return value;
  };
  MPI_T_pvar_handle sent = open("btl_fragments_sent", MPI_T_PVAR_CLASS_COUNTER);
  MPI_T_pvar_handle posted = open("pml_posted_receives", MPI_T_PVAR_CLASS_LEVEL);
  int is_continuous = 0;
  MPI_T_pvar_get_info(index_, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                      nullptr, nullptr, nullptr, &is_continuous, nullptr);
  EXPECT_EQ(is_continuous, 1);
  EXPECT_EQ(MPI_T_pvar_stop(session, posted), MPI_T_ERR_PVAR_NO_STARTSTOP);
  EXPECT_EQ(MPI_T_pvar_reset(session, posted), MPI_T_ERR_PVAR_NO_WRITE);

  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
  EXPECT_EQ(read(posted), 1U);
  MPI_Send(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(read(posted) + read(sent), 0U);
  unsigned long long value = 100;
  MPI_T_pvar_write(session, sent, &value);
  MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES);
  SendEarly(1);
  Receive();
  MPI_T_pvar_stop(session, sent);
  MPI_T_pvar_readreset(session, sent, &value);
  EXPECT_GT(value, 100U);
  EXPECT_EQ(read(sent), 0U);
  MPI_T_pvar_handle_free(session, &sent);
  MPI_T_pvar_session_free(&session);
}

struct Seen {
  Ints tags;
  MPI_Count time = 0;
  MPI_Count dropped = 0;
  bool is_freed = false;
};

void Note(MPI_T_event_instance event, MPI_T_event_registration /*registration*/,
          MPI_T_cb_safety /*safety*/, void* data) {
  Seen& seen = *static_cast<Seen*>(data);
  int whole[4];
  int source = -1;
  MPI_T_event_read(event, 1, &seen.tags.emplace_back());
  MPI_T_event_copy(event, whole);
  MPI_T_event_get_timestamp(event, &seen.time);
  MPI_T_event_get_source(event, &source);
  EXPECT_EQ((Ints{whole[1], source}), (Ints{seen.tags.back(), 0}));
}

TEST_F(ToolInterface, EventsTellOfUnexpectedMessages) {
  MPI_T_event_get_index("pml_message_unexpected", &index_);
  MPI_Aint places[3];
  number_ = 3;
  MPI_T_event_get_info(index_, nullptr, nullptr, nullptr, nullptr, places, &number_, nullptr,
                       nullptr, nullptr, nullptr, nullptr);
  EXPECT_EQ(places[1], 4);
  MPI_T_event_registration registration = nullptr;
  MPI_T_event_handle_alloc(index_, nullptr, MPI_INFO_NULL, &registration);
  Seen seen;
  constexpr MPI_T_cb_safety kSafety = MPI_T_CB_REQUIRE_THREAD_SAFE;
  MPI_T_event_register_callback(registration, kSafety, MPI_INFO_NULL, &seen, Note);
  MPI_T_event_set_dropped_handler(
      registration, [](MPI_Count count, MPI_T_event_registration, int, MPI_T_cb_safety,
                       void* data) { static_cast<Seen*>(data)->dropped += count; });
  MPI_Info info = InfoWith("colour", "red");
  MPI_T_event_handle_set_info(registration, info);
  MPI_T_event_callback_set_info(registration, kSafety, info);
  MPI_Info_free(&info);
  MPI_T_event_handle_get_info(registration, &info);
  EXPECT_EQ(TakeValue(info, "colour"), "");
  MPI_T_event_callback_get_info(registration, kSafety, &info);
  EXPECT_EQ(TakeValue(info, "colour"), "");

  MPI_T_source_get_num(&number_);
  MPI_T_source_get_info(number_ - 1, name_, Room(), nullptr, nullptr, nullptr, nullptr, nullptr,
                        nullptr);
  EXPECT_STREQ(name_, "progress");
  MPI_Count before = 0;
  MPI_T_source_get_timestamp(0, &before);
  for (const int tag : {4, 5}) SendEarly(tag);
  MPI_T_event_handle_free(registration, &seen,
                          [](MPI_T_event_registration, MPI_T_cb_safety, void* data) {
                            static_cast<Seen*>(data)->is_freed = true;
                          });
  SendEarly(6);
  for (int i = 0; i < 3; ++i) Receive();
  EXPECT_EQ(seen.tags, (Ints{4, 5}));
  EXPECT_GT(seen.time, before);
  EXPECT_EQ(seen.dropped, 0);
  EXPECT_TRUE(seen.is_freed);
}

}  // namespace
}  // namespace limpid::test
