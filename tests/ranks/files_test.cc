#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <utility>

#include "tests/ranks/forms.h"

namespace limpid::test {
namespace {

class Files : public InEachForm {
 protected:
  Files() {
    int owner = getpid();
    MPI_Bcast(&owner, 1, MPI_INT, 0, MPI_COMM_WORLD);
    path_ = testing::TempDir() + "limpid-test-" + std::to_string(owner);
    EXPECT_EQ(Open(MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, file_), MPI_SUCCESS);
    MPI_File_set_errhandler(file_, MPI_ERRORS_ARE_FATAL);
  }
  ~Files() override {
    EXPECT_EQ(MPI_File_close(&file_), MPI_SUCCESS);
    EXPECT_NE(access(path_.c_str(), F_OK), 0);
  }

  int Open(int mode, MPI_File& file) const {
    return MPI_File_open(MPI_COMM_WORLD, path_.c_str(), mode, MPI_INFO_NULL, &file);
  }

  // Every Size()th int, starting with the rank's.
  void Interleave() const {
    MPI_Datatype spaced = MPI_DATATYPE_NULL;
    MPI_Type_create_resized(MPI_INT, 0, MPI_Aint{Size()} * 4, &spaced);
    MPI_File_set_view(file_, MPI_Offset{Rank()} * 4, MPI_INT, Committed(spaced), "native",
                      MPI_INFO_NULL);
  }

  void Synchronize() const {
    MPI_File_sync(file_);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_sync(file_);
  }

  // Collective.
  template <class T = int>
  std::vector<T> Contents() const {
    Synchronize();
    MPI_Offset size = 0;
    MPI_File_get_size(file_, &size);
    std::vector<T> all(size / sizeof(T));
    std::ifstream(path_).read(reinterpret_cast<char*>(all.data()), size);
    MPI_Barrier(MPI_COMM_WORLD);
    return all;
  }

  static Ints Interleaved(int count) {
    Ints all;
    for (int i = 0; i < count * Size(); ++i) all.push_back(Numbers(1, i % Size())[0] + i / Size());
    return all;
  }

  std::string path_;
  MPI_File file_ = MPI_FILE_NULL;
  MPI_Status status_{};
};
IN_BOTH_WIDTHS(Files);

TEST_P(Files, OnlyOneRanksViewNeedHaveGaps) {
  MPI_Datatype spaced = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_INT, 0, Rank() == 0 ? 8 : 4, &spaced);
  MPI_File_set_view(file_, MPI_Offset{Rank()} * 16, MPI_INT, Committed(spaced), "native",
                    MPI_INFO_NULL);
  const Ints data(Rank() == 0 ? 2 : 4, Rank() + 1);
  CALL(File_write_all, file_, data.data(), static_cast<int>(data.size()), MPI_INT, &status_);
  Ints expected{1, 0, 1};
  for (int i = 3; Size() > 1 && i < 4 * Size(); ++i) expected.push_back(i < 4 ? 0 : i / 4 + 1);
  EXPECT_EQ(Contents(), expected);
}

TEST_P(Files, EveryAccessThroughAViewFindsItsPlace) {
  constexpr int kEach = 50;
  constexpr MPI_Offset kStep = kEach;
  Interleave();
  const Ints data = Numbers(10 * kEach, Rank());
  const auto out = [&](size_t part) { return &data[part * kEach]; };
  CALL(File_write, file_, out(0), kEach, MPI_INT, &status_);
  CALL(File_write_all, file_, out(1), kEach, MPI_INT, &status_);
  CALL(File_iwrite, file_, out(2), kEach, MPI_INT, &request_);
  Finish();
  CALL(File_iwrite_all, file_, out(3), kEach, MPI_INT, &request_);
  Finish();
  CALL(File_write_all_begin, file_, out(4), kEach, MPI_INT);
  MPI_File_write_all_end(file_, out(4), &status_);
  CALL(File_write_at, file_, 5 * kStep, out(5), kEach, MPI_INT, &status_);
  CALL(File_write_at_all, file_, 6 * kStep, out(6), kEach, MPI_INT, &status_);
  CALL(File_iwrite_at, file_, 7 * kStep, out(7), kEach, MPI_INT, &request_);
  Finish();
  CALL(File_iwrite_at_all, file_, 8 * kStep, out(8), kEach, MPI_INT, &request_);
  Finish();
  CALL(File_write_at_all_begin, file_, 9 * kStep, out(9), kEach, MPI_INT);
  MPI_File_write_at_all_end(file_, out(9), &status_);
  EXPECT_EQ(CountIn(status_), kEach);
  MPI_File_sync(file_);
  EXPECT_EQ(Contents(), Interleaved(10 * kEach));

  Ints back(data.size());
  const auto in = [&](size_t part) { return &back[part * kEach]; };
  MPI_File_seek(file_, -10 * kStep, MPI_SEEK_END);
  CALL(File_read, file_, in(0), kEach, MPI_INT, &status_);
  CALL(File_read_all, file_, in(1), kEach, MPI_INT, &status_);
  CALL(File_iread, file_, in(2), kEach, MPI_INT, &request_);
  Finish();
  CALL(File_iread_all, file_, in(3), kEach, MPI_INT, &request_);
  Finish();
  CALL(File_read_all_begin, file_, in(4), kEach, MPI_INT);
  MPI_File_read_all_end(file_, in(4), &status_);
  CALL(File_read_at, file_, 5 * kStep, in(5), kEach, MPI_INT, &status_);
  CALL(File_read_at_all, file_, 6 * kStep, in(6), kEach, MPI_INT, &status_);
  CALL(File_iread_at, file_, 7 * kStep, in(7), kEach, MPI_INT, &request_);
  Finish();
  CALL(File_iread_at_all, file_, 8 * kStep, in(8), kEach, MPI_INT, &request_);
  Finish();
  CALL(File_read_at_all_begin, file_, 9 * kStep, in(9), kEach, MPI_INT);
  MPI_File_read_at_all_end(file_, in(9), &status_);
  EXPECT_EQ(back, data);

  MPI_Offset position = 0;
  MPI_File_get_position(file_, &position);
  EXPECT_EQ(position, 5 * kEach);
  MPI_File_get_byte_offset(file_, 3, &position);
  EXPECT_EQ(position, (3 * Size() + Rank()) * 4);
}

TEST_P(Files, AggregationTakesManyRoundsKeepsHolesAndStopsAtTheEnd) {
  MPI_Info info = InfoWith("cb_buffer_size", "70");
  MPI_File_set_info(file_, info);
  MPI_Info_free(&info);
  MPI_File_get_info(file_, &info);
  EXPECT_EQ(TakeValue(info, "cb_buffer_size"), "70");
  Interleave();
  CALL(File_write_all, file_, Numbers(60, Rank()).data(), 60, MPI_INT, &status_);
  const Ints zeros(120);
  CALL(File_write_at_all, file_, 0, zeros.data(), Rank() == 0 ? 0 : 1, Committed(Strided(60, 2)),
       &status_);
  Ints expected = Interleaved(60);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = i % Size() == 0 ? expected[i] : 0;
  EXPECT_EQ(Contents(), expected);

  for (const bool together : {true, false}) {
    Ints back(80, -1);
    if (together) CALL(File_read_at_all, file_, 0, back.data(), 80, MPI_INT, &status_);
    if (!together) CALL(File_read_at, file_, 0, back.data(), 80, MPI_INT, &status_);
    EXPECT_EQ(CountIn(status_), 60);
    EXPECT_EQ(back[59], expected[59 * Size() + Rank()]);
    EXPECT_EQ(back[60], -1);
  }
}

TEST_P(Files, TheSharedPointerGivesEachAccessItsOwnPlace) {
  MPI_File_set_view(file_, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  const Ints data = Numbers(4, Rank());
  CALL(File_write_ordered, file_, data.data(), 1, MPI_INT, &status_);
  CALL(File_write_ordered_begin, file_, &data[1], 1, MPI_INT);
  MPI_File_write_ordered_end(file_, &data[1], &status_);
  EXPECT_EQ(Contents(), Interleaved(2));
  CALL(File_write_shared, file_, &data[2], 1, MPI_INT, &status_);
  CALL(File_iwrite_shared, file_, &data[3], 1, MPI_INT, &request_);
  Finish();
  const Ints all = Contents();
  const Ints expected = Interleaved(4);
  EXPECT_TRUE(std::is_permutation(all.begin(), all.end(), expected.begin(), expected.end()));
  MPI_Offset position = 0;
  MPI_File_get_position_shared(file_, &position);
  EXPECT_EQ(position, 4 * Size());

  Ints back(4);
  MPI_File_seek_shared(file_, -position, MPI_SEEK_CUR);
  CALL(File_read_ordered, file_, back.data(), 1, MPI_INT, &status_);
  CALL(File_read_ordered_begin, file_, &back[1], 1, MPI_INT);
  MPI_File_read_ordered_end(file_, &back[1], &status_);
  CALL(File_read_shared, file_, &back[2], 1, MPI_INT, &status_);
  CALL(File_iread_shared, file_, &back[3], 1, MPI_INT, &request_);
  Finish();
  EXPECT_EQ(back[1], data[1]);
  int surplus = back[2] + back[3] - data[2] - data[3];
  MPI_Allreduce(MPI_IN_PLACE, &surplus, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(surplus, 0);
}

TEST_P(Files, InAtomicModeAccessesDoNotMix) {
  constexpr int kPieces = 40;
  MPI_File_set_view(file_, 0, MPI_INT, Committed(Strided(kPieces, 2000)), "native", MPI_INFO_NULL);
  MPI_File_set_atomicity(file_, 1);
  int is_atomic = 0;
  MPI_File_get_atomicity(file_, &is_atomic);
  EXPECT_EQ(is_atomic, 1);
  for (int round = 0; round < 10; ++round) {
    Ints data(kPieces, Rank());
    CALL(File_write_at, file_, 0, data.data(), kPieces, MPI_INT, &status_);
    CALL(File_read_at, file_, 0, data.data(), kPieces, MPI_INT, &status_);
    EXPECT_EQ(data, Ints(kPieces, data[0]));
  }
}

TEST_P(Files, External32ScalesTheView) {
  MPI_Datatype every_second = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_LONG, &every_second);
  const Committed filetype(every_second);
  MPI_File_set_view(file_, 0, MPI_LONG, filetype, "external32", MPI_INFO_NULL);
  EitherOut extent;
  CALL(File_get_type_extent, file_, filetype, extent);
  EXPECT_EQ(extent.value(), 12);
  const std::vector<long> data{258, -2};
  if (Rank() == 0) CALL(File_write, file_, data.data(), 2, MPI_LONG, &status_);
  EXPECT_EQ(Contents<uint8_t>(),
            (std::vector<uint8_t>{0, 0, 1, 2, 0, 0, 0, 0, 255, 255, 255, 254}));
  std::vector<long> back(3, 9);
  CALL(File_read_at, file_, 0, back.data(), 3, MPI_LONG, &status_);
  EXPECT_EQ(back, (std::vector<long>{258, -2, 9}));
  EXPECT_EQ(CountIn(status_, MPI_LONG), 2);

  char name[MPI_MAX_DATAREP_STRING];
  MPI_Offset displacement = -1;
  MPI_Datatype etype = MPI_DATATYPE_NULL;
  MPI_File_get_view(file_, &displacement, &etype, &every_second, name);
  MPI_Type_free(&every_second);
  EXPECT_EQ(etype, MPI_LONG);
  EXPECT_STREQ(name, "external32");
}

// Ints, stored as bytes.
template <class Count, bool kWrites>
int Narrow(void* user, MPI_Datatype /*type*/, Count count, void* stored, MPI_Offset position,
           void* /*state*/) {
  for (Count i = 0; i < count; ++i) {
    int& value = static_cast<int*>(user)[position + i];
    uint8_t& byte = static_cast<uint8_t*>(stored)[i];
    if (kWrites && value > 255) return MPI_ERR_OTHER;
    if (kWrites) byte = value;
    if (!kWrites) value = byte;
  }
  return MPI_SUCCESS;
}

TEST_P(Files, AUserRepresentationConverts) {
  const auto one_byte = [](MPI_Datatype, MPI_Aint* extent, void*) {
    return *extent = 1, MPI_SUCCESS;
  };
  const char* name = is_large() ? "wide" : "narrow";
  if (is_large())
    MPI_Register_datarep_c(name, Narrow<MPI_Count, false>, Narrow<MPI_Count, true>, one_byte,
                           nullptr);
  if (!is_large())
    MPI_Register_datarep(name, Narrow<int, false>, Narrow<int, true>, one_byte, nullptr);
  EXPECT_EQ(MPI_Register_datarep(name, nullptr, nullptr, one_byte, nullptr), MPI_ERR_DUP_DATAREP);
  MPI_File_set_view(file_, 0, MPI_INT, MPI_INT, name, MPI_INFO_NULL);
  Ints data{7, Rank()};
  CALL(File_write_ordered, file_, data.data(), 2, MPI_INT, &status_);
  EXPECT_EQ(Contents<uint8_t>().back(), Size() - 1);
  CALL(File_read_at, file_, 0, data.data(), 2, MPI_INT, &status_);
  EXPECT_EQ(data, (Ints{7, 0}));
  MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN);
  data[0] = Rank() == 0 ? 256 : 0;
  Synchronize();
  EXPECT_EQ(CALL(File_write_at_all, file_, Rank(), data.data(), 1, MPI_INT, &status_),
            Rank() == 0 ? MPI_ERR_CONVERSION : MPI_SUCCESS);
}

TEST_P(Files, SizesAndModes) {
  MPI_File_set_size(file_, 12);
  MPI_File_preallocate(file_, 8);
  EXPECT_EQ(Contents(), Ints(3));
  MPI_File_preallocate(file_, 16);
  MPI_File other = MPI_FILE_NULL;
  ASSERT_EQ(Open(MPI_MODE_RDONLY | MPI_MODE_APPEND, other), MPI_SUCCESS);
  MPI_Offset position = 0;
  Ints got(2);
  MPI_Group group = MPI_GROUP_NULL;
  MPI_File_get_position_shared(other, &position);
  MPI_File_get_amode(other, got.data());
  MPI_File_get_group(other, &group);
  MPI_Group_size(group, &got[1]);
  MPI_Group_free(&group);
  EXPECT_EQ(position, 16);
  EXPECT_EQ(got, (Ints{MPI_MODE_RDONLY | MPI_MODE_APPEND, Size()}));
  EXPECT_EQ(CALL(File_write, other, got.data(), 1, MPI_INT, &status_), MPI_ERR_READ_ONLY);
  EXPECT_EQ(MPI_File_set_view(other, 0, MPI_INT, MPI_INT, "morse", MPI_INFO_NULL),
            MPI_ERR_UNSUPPORTED_DATAREP);
  EXPECT_EQ(MPI_File_set_view(other, 0, MPI_DOUBLE, MPI_INT, "native", MPI_INFO_NULL),
            MPI_ERR_TYPE);
  EXPECT_EQ(
      MPI_File_set_view(other, 0, MPI_INT, Committed(Strided(2, -1)), "native", MPI_INFO_NULL),
      MPI_ERR_IO);
  EXPECT_EQ(MPI_File_set_view(other, 0, MPI_INT, Committed(Strided(2, 0)), "native", MPI_INFO_NULL),
            MPI_SUCCESS);
  EXPECT_EQ(MPI_File_seek(other, -1, MPI_SEEK_SET), MPI_ERR_ARG);
  EXPECT_EQ(MPI_File_read_all_end(other, nullptr, &status_), MPI_ERR_IO);
  MPI_File_close(&other);
  EXPECT_EQ(Open(MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR, other), MPI_ERR_FILE_EXISTS);
  other = file_;
  EXPECT_EQ(Open(MPI_MODE_CREATE | MPI_MODE_RDONLY, other), MPI_ERR_AMODE);
  EXPECT_EQ(other, MPI_FILE_NULL);
  EXPECT_EQ(MPI_File_delete((path_ + "-not").c_str(), MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE);
}

TEST_P(Files, AWriteThatDoesNotFitIsAnErrorInEveryForm) {
  const Ints data = Numbers(100, Rank());
  MPI_File full = MPI_FILE_NULL;
  ASSERT_EQ(MPI_File_open(MPI_COMM_WORLD, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &full),
            MPI_SUCCESS);
  EXPECT_EQ(CALL(File_write, full, data.data(), 100, MPI_INT, &status_), MPI_ERR_NO_SPACE);
  EXPECT_EQ(CountIn(status_), 0);
  EXPECT_EQ(CALL(File_iwrite, full, data.data(), 100, MPI_INT, &request_), MPI_SUCCESS);
  EXPECT_EQ(MPI_Wait(&request_, &status_), MPI_ERR_NO_SPACE);
  MPI_File_close(&full);

  // Only some ranks write for the others, but all must hear of it.
  Interleave();
  MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN);
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  const rlimit small{200, original.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const int code = CALL(File_write_all, file_, data.data(), 100, MPI_INT, &status_);
  setrlimit(RLIMIT_FSIZE, &original);
  EXPECT_EQ(code, MPI_ERR_QUOTA);
}

}  // namespace
}  // namespace limpid::test
