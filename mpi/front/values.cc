#include "mpi/front/values.h"

#include <mutex>
#include <numeric>
#include <optional>
#include <set>

#include "mpi/object/status.h"

namespace limpid::front {
namespace {

struct Field {
  int MPI_Status::* core;
  int StatusLayout::* user;
  ValueClass value_class;
};

constexpr Field kPublicFields[] = {
    {&MPI_Status::MPI_SOURCE, &StatusLayout::source, ValueClass::kRank},
    {&MPI_Status::MPI_TAG, &StatusLayout::tag, ValueClass::kAnyTag},
    {&MPI_Status::MPI_ERROR, &StatusLayout::error, ValueClass::kErrorCode}};

template <class T>
T* UnlessIgnored(const Entry& entry, const void* user) {
  return As<T*>(entry.In(ValueClass::kIgnored, WordOf(user)));
}

// Of the predefined attributes that are an int, what that may hold.
std::optional<ValueClass> ValueClassOfAttribute(Word keyval) {
  switch (keyval) {
    case MPI_HOST:
    case MPI_IO:
      return ValueClass::kRank;
    case MPI_LASTUSEDCODE:
      return ValueClass::kErrorCode;
    case MPI_WIN_CREATE_FLAVOR:
      return ValueClass::kWindowFlavor;
    case MPI_WIN_MODEL:
      return ValueClass::kWindowModel;
    case MPI_TAG_UB:
    case MPI_WTIME_IS_GLOBAL:
    case MPI_APPNUM:
    case MPI_UNIVERSE_SIZE:
    case MPI_WIN_DISP_UNIT:
      return ValueClass::kPlain;
    default:
      return std::nullopt;
  }
}

const int* LastingCopy(int value) {
  static std::mutex mutex;
  static std::set<int> values;
  const std::scoped_lock lock(mutex);
  return &*values.insert(value).first;
}

}  // namespace

Statuses::Statuses(const Entry& entry, Direction direction, const void* user, Word length)
    : dialect_(entry.dialect),
      direction_(direction),
      user_(UnlessIgnored<int>(entry, user)),
      room_(user_ == nullptr ? 0 : length) {
  for (MPI_Status& status : room_.all()) {
    if (direction == Direction::kIn) {
      Read(dialect_, user_, status);
    } else {
      status = {kUnwritten, kUnwritten, kUnwritten, {0, kUnwritten, kUnwritten}};
    }
  }
}

Statuses::~Statuses() {
  if (direction_ == Direction::kIn) return;
  int* user = user_;
  for (const MPI_Status& status : room_.all()) {
    Write(dialect_, status, user);
    user += dialect_.status.length;
  }
}

// Any part may be unset, so nothing here branches on one.
void Statuses::Read(const Dialect& dialect, const int* user, MPI_Status& core) {
  const StatusLayout& layout = dialect.status;
  for (const Field& field : kPublicFields)
    core.*field.core =
        static_cast<int>(dialect[field.value_class].ToCoreIfDefined(user[layout.*field.user]));
  const int shift = layout.cancelled == layout.size_high ? 1 : 0;
  mpi::SetSize(core, MPI_Count{user[layout.size_high] >> shift} << 32 |
                         static_cast<uint32_t>(user[layout.size_low]));
  mpi::SetCancelled(core, (user[layout.cancelled] & 1) != 0);
}

void Statuses::Write(const Dialect& dialect, const MPI_Status& core, int* user) {
  const StatusLayout& layout = dialect.status;
  for (const Field& field : kPublicFields) {
    if (core.*field.core != kUnwritten)
      user[layout.*field.user] =
          static_cast<int>(dialect[field.value_class].FromCore(core.*field.core));
  }
  const bool shares = layout.cancelled == layout.size_high;
  int& high = user[layout.size_high];
  if (const MPI_Count size = mpi::SizeIn(core); size >> 32 != kUnwritten) {
    user[layout.size_low] = static_cast<int>(size);
    high = static_cast<int>(shares ? size >> 32 << 1 | (high & 1) : size >> 32);
  }
  if (core.MPI_internal[2] != kUnwritten)
    user[layout.cancelled] = (shares ? high & ~1 : 0) | int{mpi::IsCancelled(core)};
}

SpawnCodes::SpawnCodes(const Entry& entry, void* user, const int* processes, int programs)
    : dialect_(entry.dialect) {
  int* codes = UnlessIgnored<int>(entry, user);
  const int count = codes == nullptr || processes == nullptr || programs < 0
                        ? 0
                        : std::reduce(processes, processes + programs);
  codes_ = {codes, static_cast<size_t>(std::max(count, 0))};
  std::ranges::fill(codes_, MPI_ERR_SPAWN);
}

SpawnCodes::~SpawnCodes() {
  for (int& code : codes_) code = static_cast<int>(dialect_[ValueClass::kErrorCode].FromCore(code));
}

Contents::Contents(const Entry& entry, Word datatype, int* user, Word room)
    : dialect_(entry.dialect), user_(user) {
  MPI_Count unused = 0;
  core::Type_get_envelope_c(As<MPI_Datatype>(entry.In(ValueClass::kDatatype, datatype)), &length_,
                            &unused, &unused, &unused, &combiner_);
  if (user == nullptr || length_ > room ||
      (combiner_ != MPI_COMBINER_SUBARRAY && combiner_ != MPI_COMBINER_DARRAY))
    length_ = 0;
  if (length_ != 0) user[length_ - 1] = kUnwritten;
}

// Both arrays end with the order. Before that, a darray has three lists with an entry a dimension.
Contents::~Contents() {
  if (length_ == 0 || user_[length_ - 1] == kUnwritten) return;
  const auto translate = [&](ValueClass value_class, MPI_Count first, MPI_Count count) {
    for (int& value : std::span(user_ + first, count))
      value = static_cast<int>(dialect_[value_class].FromCore(value));
  };
  translate(ValueClass::kOrder, length_ - 1, 1);
  if (combiner_ != MPI_COMBINER_DARRAY) return;
  const MPI_Count dimensions = user_[2];
  translate(ValueClass::kDistribution, length_ - 1 - 3 * dimensions, dimensions);
  translate(ValueClass::kDistributionArgument, length_ - 1 - 2 * dimensions, dimensions);
}

AttributeOut::AttributeOut(const Entry& entry, Word keyval, void* user, bool is_narrow)
    : dialect_(entry.dialect),
      keyval_(entry.In(ValueClass::kKeyval, keyval)),
      user_(user),
      is_narrow_(is_narrow) {}

AttributeOut::~AttributeOut() {
  if (value_ == this) return;
  Word word = WordOf(value_);
  if (const std::optional<ValueClass> value_class = ValueClassOfAttribute(keyval_)) {
    word = dialect_[*value_class].FromCore(*static_cast<int*>(value_));
    if (!dialect_.is_fortran) word = WordOf(LastingCopy(static_cast<int>(word)));
  } else if (keyval_ == MPI_WIN_SIZE && dialect_.is_fortran) {
    word = *static_cast<MPI_Aint*>(value_);
  }
  dialect_[is_narrow_ ? ValueClass::kPlain : ValueClass::kBuffer].Store(user_, 0, word);
}

}  // namespace limpid::front
