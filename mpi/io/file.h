#pragma once

#include <string>

#include "base/annex.h"
#include "mpi/comm/communicator.h"
#include "mpi/events/files.h"
#include "mpi/io/shared_pointer.h"
#include "mpi/io/storage.h"
#include "mpi/io/view.h"

namespace limpid::mpi {

class File : public ErrorScope {
 public:
  using Handle = MPI_File;
  static HandleTable handles;

  // Collective. It fails on all ranks or on none.
  File(Communicator& parent, std::string_view filename, int mode, const KeyValues& info);
  void Close();

  // For null, the scope of MPI_FILE_NULL, whose handler new files get.
  static ErrorScope* ErrorScopeOf(File* file);

  // Without the prefix by which ROMIO's users name a file system.
  static std::string PathOf(std::string_view filename);

  Communicator& comm() const { return *comm_; }  // The file's own.
  bool Has(int mode) const { return (mode_ & mode) != 0; }
  int mode() const { return mode_; }
  void AdoptHints(const KeyValues& info);

 private:
  const int mode_;
  const Ref<Communicator> comm_;

 public:
  io::Storage storage;
  io::View view;
  bool has_view_with_gaps = false;  // On any rank.
  Count pointer = 0;                // In etypes, as is the shared one.
  const io::SharedPointer shared_pointer{*comm_};
  bool is_atomic = false;
  KeyValues hints;
  ByteArray window;  // Of collective writes. Fresh pages would cost more than the write.
  [[no_unique_address]] CheckedOnly<Annex> annex;

  // A split collective access that has begun, and the stem of its calls' names.
  Ref<Object> split_access;
  std::string_view split_kind;
};

}  // namespace limpid::mpi
