#include <unistd.h>

#include "tests/ranks/support.h"

// What tools, language bindings and old programs rely on.
namespace limpid::test {
namespace {

#define EXPECT_CONVERSIONS(kind, handle)                         \
  EXPECT_EQ(MPI_##kind##_f2c(MPI_##kind##_c2f(handle)), handle); \
  EXPECT_EQ(MPI_##kind##_fromint(MPI_##kind##_toint(handle)), handle)

int last_code = 0;

template <class Handle>
void Record(Handle* /*object*/, int* code, ...) {
  last_code = *code;
}

void Forgive(MPI_Comm* /*comm*/, int* code, ...) { *code = MPI_SUCCESS; }

#define EXPECT_HANDLER_WORKS(kind, object)                     \
  do {                                                         \
    MPI_Errhandler made = MPI_ERRHANDLER_NULL;                 \
    MPI_Errhandler got = MPI_ERRHANDLER_NULL;                  \
    MPI_##kind##_create_errhandler(Record<MPI_##kind>, &made); \
    MPI_##kind##_set_errhandler(object, made);                 \
    MPI_##kind##_get_errhandler(object, &got);                 \
    EXPECT_EQ(got, made);                                      \
    EXPECT_CONVERSIONS(Errhandler, made);                      \
    MPI_Errhandler_free(&made);                                \
    MPI_Errhandler_free(&got);                                 \
    last_code = 0;                                             \
    MPI_##kind##_call_errhandler(object, MPI_ERR_UNKNOWN);     \
    EXPECT_EQ(last_code, MPI_ERR_UNKNOWN);                     \
    EXPECT_CONVERSIONS(kind, object);                          \
  } while (false)

TEST(Interoperation, EveryScopeHasHandlersAndEveryHandleConverts) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Win window = MPI_WIN_NULL;
  MPI_File file = MPI_FILE_NULL;
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Info info = InfoWith("thread_level", "MPI_THREAD_SINGLE");
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &window);
  MPI_File_open(comm, "/dev/null", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  MPI_Session_init(info, MPI_ERRORS_RETURN, &session);
  EXPECT_HANDLER_WORKS(Comm, comm);
  EXPECT_HANDLER_WORKS(Win, window);
  EXPECT_HANDLER_WORKS(File, file);
  EXPECT_HANDLER_WORKS(Session, session);
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Win_get_group(window, &group);
  EXPECT_CONVERSIONS(Group, group);
  EXPECT_CONVERSIONS(Info, info);
  EXPECT_CONVERSIONS(Message, MPI_MESSAGE_NO_PROC);
  EXPECT_CONVERSIONS(Op, MPI_SUM);
  EXPECT_CONVERSIONS(Request, MPI_REQUEST_NULL);
  EXPECT_CONVERSIONS(Type, MPI_INT);
  MPI_Group_free(&group);
  MPI_Info_free(&info);
  MPI_Session_finalize(&session);
  MPI_File_close(&file);
  MPI_Win_free(&window);
  MPI_Comm_free(&comm);
}

TEST(Interoperation, AHandlerMayReplaceTheCode) {
  const ErrorsReturn restores;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(Forgive, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
  EXPECT_EQ(MPI_Comm_size(MPI_COMM_WORLD, nullptr), MPI_SUCCESS);
}

TEST(Interoperation, AStatusPassesThroughFortran) {
  MPI_Status status{3, 4, 5, {}};
  MPI_Status_set_elements(&status, MPI_INT, 6);
  MPI_Fint array[MPI_F_STATUS_SIZE];
  MPI_F08_status derived;
  MPI_Status_c2f(&status, array);
  EXPECT_EQ((Ints{array[MPI_F_SOURCE], array[MPI_F_TAG], array[MPI_F_ERROR]}), (Ints{3, 4, 5}));
  MPI_Status back[2];
  MPI_Status_f2f08(array, &derived);
  MPI_Status_f082c(&derived, &back[0]);
  MPI_Status_c2f08(&back[0], &derived);
  MPI_Status_f082f(&derived, array);
  MPI_Status_f2c(array, &back[1]);
  EXPECT_EQ(CountIn(back[1]), 6);
}

#define EXPECT_ATTRIBUTE_WORKS(set, get, erase, object, key) \
  do {                                                       \
    void* value = nullptr;                                   \
    int found = 0;                                           \
    set(object, key, &last_code);                            \
    get(object, key, static_cast<void*>(&value), &found);    \
    EXPECT_EQ(value, &last_code);                            \
    erase(object, key);                                      \
    get(object, key, static_cast<void*>(&value), &found);    \
    EXPECT_EQ(found, 0);                                     \
  } while (false)

TEST(Interoperation, AttributesNamesAndHintsOfEveryKind) {
  int key = MPI_KEYVAL_INVALID;
  MPI_Keyval_create(MPI_NULL_COPY_FN, MPI_NULL_DELETE_FN, &key, nullptr);
  EXPECT_ATTRIBUTE_WORKS(MPI_Attr_put, MPI_Attr_get, MPI_Attr_delete, MPI_COMM_SELF, key);
  EXPECT_ATTRIBUTE_WORKS(MPI_Comm_set_attr, MPI_Comm_get_attr, MPI_Comm_delete_attr, MPI_COMM_SELF,
                         key);
  MPI_Attr_put(MPI_COMM_SELF, key, nullptr);
  for (Ints copies(2, key); int& copy : copies) EXPECT_EQ(MPI_Keyval_free(&copy), MPI_SUCCESS);
  MPI_Attr_delete(MPI_COMM_SELF, key);
  const Committed type(Strided(2, 2));
  MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &key, nullptr);
  EXPECT_ATTRIBUTE_WORKS(MPI_Type_set_attr, MPI_Type_get_attr, MPI_Type_delete_attr, type, key);
  MPI_Type_free_keyval(&key);
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_SELF, &window);
  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &key, nullptr);
  EXPECT_ATTRIBUTE_WORKS(MPI_Win_set_attr, MPI_Win_get_attr, MPI_Win_delete_attr, window, key);
  MPI_Win_free_keyval(&key);

  char name[MPI_MAX_OBJECT_NAME];
  int length = 0;
  MPI_Type_set_name(type, "column");
  MPI_Type_get_name(type, name, &length);
  MPI_Win_set_name(window, name);
  MPI_Win_get_name(window, name, &length);
  EXPECT_STREQ(name, "column");
  MPI_Comm_get_name(MPI_COMM_NULL, name, &length);
  EXPECT_STREQ(name, "MPI_COMM_NULL");
  MPI_Type_get_name(MPI_DATATYPE_NULL, name, &length);
  EXPECT_STREQ(name, "MPI_DATATYPE_NULL");
  MPI_Type_get_name(MPI_C_FLOAT_COMPLEX, name, &length);
  EXPECT_STREQ(name, "MPI_C_COMPLEX");
  MPI_Win_get_name(MPI_WIN_NULL, name, &length);
  EXPECT_STREQ(name, "MPI_WIN_NULL");
  MPI_Info info = InfoWith("no_locks", "true");
  MPI_Win_set_info(window, info);
  MPI_Info_free(&info);
  MPI_Win_get_info(window, &info);
  EXPECT_EQ(TakeValue(info, "no_locks"), "true");
  MPI_Win_free(&window);
}

TEST(Interoperation, TheLibraryDescribesItself) {
  Ints got(7);
  MPI_Get_version(got.data(), &got[1]);
  MPI_Abi_get_version(&got[2], &got[3]);
  MPI_Initialized(&got[4]);
  MPI_Finalized(&got[5]);
  MPI_Is_thread_main(&got[6]);
  EXPECT_EQ(got, (Ints{5, 0, 1, 0, 1, 0, 1}));
  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  char host[MPI_MAX_PROCESSOR_NAME];
  MPI_Get_library_version(text, got.data());
  EXPECT_EQ(std::string(text, 6), "Limpid");
  MPI_Get_processor_name(text, got.data());
  gethostname(host, sizeof host);
  EXPECT_STREQ(text, host);
  EXPECT_LT(MPI_Wtick(), 0.1);
  EXPECT_EQ(MPI_Pcontrol(1), MPI_SUCCESS);
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create_env(0, nullptr, &info);
  EXPECT_EQ(TakeValue(info, "maxprocs"), std::to_string(Size()));
  MPI_Abi_get_info(&info);
  EXPECT_EQ(TakeValue(info, "mpi_count_size"), "8");
}

TEST(Interoperation, FortransPropertiesCanBeConfirmedOnceButNotChanged) {
  const ErrorsReturn errors;
  MPI_Info info = InfoWith("mpi_integer_size", "8");
  EXPECT_EQ(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI);
  MPI_Info_free(&info);
  MPI_Abi_get_fortran_info(&info);
  EXPECT_EQ(MPI_Abi_set_fortran_info(info), MPI_SUCCESS);
  EXPECT_EQ(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI);
  EXPECT_EQ(TakeValue(info, "mpi_integer_size"), "4");
  Ints got(3, -1);
  MPI_Abi_get_fortran_booleans(sizeof(int), got.data(), &got[1], &got[2]);
  EXPECT_EQ(got, (Ints{1, 0, 1}));
  EXPECT_EQ(MPI_Abi_set_fortran_booleans(sizeof(int), &got[1], got.data()), MPI_ERR_ABI);
  EXPECT_EQ(MPI_Abi_set_fortran_booleans(sizeof(int), got.data(), &got[1]), MPI_SUCCESS);

  MPI_Datatype kind = MPI_DATATYPE_NULL;
  MPI_Count size = 0;
  MPI_Type_create_f90_complex(10, MPI_UNDEFINED, &kind);
  MPI_Type_size_x(kind, &size);
  EXPECT_EQ(size, 16);
  MPI_Type_create_f90_integer(4, &kind);
  int combiner = 0;
  MPI_Type_get_envelope(kind, got.data(), &got[1], &got[2], &combiner);
  MPI_Type_get_contents(kind, 1, 0, 0, &got[1], nullptr, nullptr);
  EXPECT_EQ(combiner, MPI_COMBINER_F90_INTEGER);
  EXPECT_EQ(got, (Ints{1, 4, 0}));
}

TEST(Interoperation, TheCallsOfMpi1StillWork) {
  using Bounds = std::vector<MPI_Aint>;
  const auto bounds = [](MPI_Datatype type) {
    Bounds found(3);
    MPI_Type_lb(type, found.data());
    MPI_Type_ub(type, &found[1]);
    MPI_Type_extent(type, &found[2]);
    MPI_Count low = 0;
    MPI_Count extent = 0;
    MPI_Type_get_extent_x(type, &low, &extent);
    EXPECT_EQ(low + extent, found[1]);
    MPI_Type_free(&type);
    return found;
  };
  const Ints ones{1, 1, 1};
  const Bounds places{-3, 0, 6};
  const MPI_Datatype marked[] = {MPI_LB, MPI_INT, MPI_UB};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Datatype twice = MPI_DATATYPE_NULL;
  MPI_Type_struct(3, ones.data(), places.data(), marked, &type);
  MPI_Type_hvector(2, 1, 9, type, &twice);
  EXPECT_EQ(bounds(twice), (Bounds{-3, 15, 18}));
  EXPECT_EQ(bounds(type), (Bounds{-3, 6, 9}));
  MPI_Type_struct(2, ones.data(), &places[1], &marked[1], &type);
  EXPECT_EQ(bounds(type), (Bounds{0, 6, 6}));
  MPI_Type_hindexed(2, ones.data(), &places[1], MPI_SHORT, &type);
  EXPECT_EQ(bounds(type), (Bounds{0, 8, 8}));

  MPI_Aint address = 0;
  MPI_Address(&last_code, &address);
  EXPECT_EQ(address, reinterpret_cast<MPI_Aint>(&last_code));
  const ErrorsReturn restores;
  MPI_Errhandler handlers[2];
  MPI_Errhandler_create(Record<MPI_Comm>, &handlers[0]);
  MPI_Errhandler_set(MPI_COMM_WORLD, handlers[0]);
  MPI_Errhandler_get(MPI_COMM_WORLD, &handlers[1]);
  EXPECT_EQ(handlers[0], handlers[1]);
  for (MPI_Errhandler& handler : handlers) MPI_Errhandler_free(&handler);
}

}  // namespace
}  // namespace limpid::test
