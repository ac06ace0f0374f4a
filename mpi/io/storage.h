#pragma once

#include <string>

#include "base/bytes.h"
#include "base/descriptor.h"
#include "base/pinned.h"
#include "mpi/datatype/count.h"

namespace limpid::mpi::io {

// An open file of the operating system. Its errors are raised with MPI's classes.
class Storage : Pinned {
 public:
  // Keeps other processes' locked accesses out of a range of the file.
  class RangeLock : Pinned {
   public:
    RangeLock(Storage& storage, Bounds range, bool writes);
    ~RangeLock();

   private:
    Storage& storage_;
    const Bounds range_;
  };

  // `flags` and `permissions` are those of open(2).
  void Open(const std::string& path, int flags, int permissions);
  void Close();
  static void Delete(const std::string& path);

  // Stops short only at the end of the file. Returns the bytes read.
  Count ReadAt(Count offset, Bytes out) const;
  // All of it, or an error.
  void WriteAt(Count offset, ConstBytes data);

  bool has_contents() const { return has_contents_; }  // Unlike /dev/null.
  Count Size() const;
  void Resize(Count size);
  void Reserve(Count size);
  void Sync();

 private:
  template <class SystemCall>
  ssize_t Transfer(const SystemCall& call) const;
  int Lock(Bounds range, short type) const;

  std::string path_;
  Descriptor file_;
  bool has_contents_ = false;
  bool is_dirty_ = false;
  bool is_locked_ = false;
};

}  // namespace limpid::mpi::io
