#pragma once

#include <string>
#include <vector>

#include "mpi/front/entry.h"

// Temporaries, as in values.h, for strings. Fortran's are padded with blanks, not terminated.
namespace limpid::front {

class TextIn : Pinned {
 public:
  enum class Lead : uint8_t { kDropped, kKept };

  TextIn(const char* user, size_t length, Lead lead);

  operator const char*() const { return text_.c_str(); }

 private:
  std::string text_;
};

class TextOut : Pinned {
 public:
  // In C, `capacity` includes the terminator. `length` may be null.
  TextOut(const Entry& entry, char* user, size_t capacity, int* length);
  ~TextOut();

  operator char*() { return user_ == nullptr ? nullptr : room_.data(); }

 private:
  const bool is_fortran_;
  char* const user_;
  const size_t capacity_;
  int* const length_;
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> room_;
};

// The size of a string's buffer, which in Fortran has no terminator.
class Capacity : Pinned {
 public:
  explicit Capacity(int* user)
      : user_(*user), given_(user_ > 0 && user_ < INT32_MAX ? user_ + 1 : user_), core_(given_) {}
  ~Capacity() {
    if (core_ != given_) user_ = core_ - 1;
  }

  operator int*() { return &core_; }

 private:
  int& user_;
  const int given_;
  int core_;
};

// Fortran's arguments of a spawn. They are read only if `programs` is not 0.
class TextLists : Pinned {
 public:
  // A string for each program.
  TextLists(const char* user, size_t length, int programs);
  // For each program a row of strings, which a blank one ends.
  TextLists(const Entry& entry, const char* user, size_t length, int programs);

  operator char**() { return lists_.empty() ? nullptr : lists_[0]; }
  operator char***() { return lists_.empty() ? nullptr : lists_.data(); }

 private:
  void Link();

  std::vector<std::vector<std::string>> rows_;
  std::vector<std::vector<char*>> pointers_;
  std::vector<char**> lists_;
};

}  // namespace limpid::front
