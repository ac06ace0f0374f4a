#pragma once

#include <algorithm>
#include <memory>

#include "mpi/front/entry.h"

// Each of these is an argument for the core, made of the user's. As a temporary it lasts for the
// call, and then gives the user what the core has written, and nothing else.
namespace limpid::front {

enum class Direction : uint8_t { kIn, kOut, kInOut };

// Marks what the core has not written.
inline constexpr int kUnwritten = INT32_MIN + 1;

template <class T>
class Room : Pinned {
 public:
  explicit Room(Word length)
      : length_(std::max<Word>(length, 0)),
        many_(length_ > few_.size() ? std::make_unique_for_overwrite<T[]>(length_) : nullptr) {}

  std::span<T> all() { return {many_ ? many_.get() : few_.data(), length_}; }

 private:
  const size_t length_;
  std::array<T, 8> few_;
  const std::unique_ptr<T[]> many_;
};

// Handles or constants.
template <class T>
class Values : Pinned {
 public:
  [[gnu::noinline]] Values(const Entry& entry, ValueClass value_class, Direction direction,
                           const void* user, Word length = 1)
      : translation_(entry.dialect[value_class]),
        direction_(direction),
        user_(const_cast<void*>(user)),
        room_(user == nullptr ? 0 : length) {
    size_t index = 0;
    for (T& value : room_.all())
      value = As<T>(direction == Direction::kOut
                        ? kUnwritten
                        : translation_.ToCore(translation_.Load(user, index++)));
  }

  [[gnu::noinline]] ~Values() {
    const std::span<T> values = room_.all();
    for (size_t i = 0; direction_ != Direction::kIn && i < values.size(); ++i) {
      const Word core = WordOf(values[i]);
      if (core == kUnwritten || core == Translation::kInvalid) continue;
      const Word foreign = translation_.FromCore(core);
      // MPI_Type_commit(&MPI_INT) may come from Fortran, whose constants are read-only.
      if (direction_ == Direction::kOut || foreign != translation_.Load(user_, i))
        translation_.Store(user_, i, foreign);
    }
  }

  operator T*() { return user_ == nullptr ? nullptr : room_.all().data(); }

 private:
  const Translation& translation_;
  const Direction direction_;
  void* const user_;
  Room<T> room_;
};

class Statuses : Pinned {
 public:
  Statuses(const Entry& entry, Direction direction, const void* user, Word length = 1);
  ~Statuses();

  operator MPI_Status*() { return user_ == nullptr ? nullptr : room_.all().data(); }

  static void Read(const Dialect& dialect, const int* user, MPI_Status& core);
  static void Write(const Dialect& dialect, const MPI_Status& core, int* user);

 private:
  const Dialect& dialect_;
  const Direction direction_;
  int* const user_;
  Room<MPI_Status> room_;
};

// The codes of a spawn, whose number only the root knows before the call.
class SpawnCodes : Pinned {
 public:
  SpawnCodes(const Entry& entry, void* user, const int* processes, int programs);
  ~SpawnCodes();

  operator int*() const { return codes_.data(); }

 private:
  const Dialect& dialect_;
  std::span<int> codes_;
};

// The integers of MPI_Type_get_contents, some of which are constants.
class Contents : Pinned {
 public:
  Contents(const Entry& entry, Word datatype, int* user, Word room);
  ~Contents();

  operator int*() const { return user_; }

 private:
  const Dialect& dialect_;
  int* const user_;
  int combiner_ = MPI_COMBINER_NAMED;
  MPI_Count length_ = 0;
};

class AttributeOut : Pinned {
 public:
  AttributeOut(const Entry& entry, Word keyval, void* user, bool is_narrow);
  ~AttributeOut();

  operator void*() { return user_ == nullptr ? nullptr : static_cast<void*>(&value_); }

 private:
  const Dialect& dialect_;
  const Word keyval_;
  void* const user_;
  const bool is_narrow_;
  void* value_ = this;
};

}  // namespace limpid::front
