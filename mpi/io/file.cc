#include "mpi/io/file.h"

#include <fcntl.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "mpi/coll/internal.h"
#include "mpi/coll/new_communicators.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {
namespace {

struct Files final : Service {
  Files() {
    io::SharedPointer::StartKeeper();
    default_scope->set_error_handler(*Find<ErrorHandler>(MPI_ERRORS_RETURN));
  }
  ~Files() override {
    for (Object* file : File::handles.Published())
      static_cast<File*>(file)->split_access = {};  // It refers to the file.
    File::handles.Clear();
  }

  const Ref<ErrorScope> default_scope = Make<ErrorScope>(ObjectKind::kFile);
};

int OpenFlags(int mode) {
  constexpr int kAccess = MPI_MODE_RDONLY | MPI_MODE_RDWR | MPI_MODE_WRONLY;
  constexpr int kKnown = kAccess | MPI_MODE_APPEND | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE |
                         MPI_MODE_EXCL | MPI_MODE_SEQUENTIAL | MPI_MODE_UNIQUE_OPEN;
  const auto has = [&](int bits) { return (mode & bits) != 0; };
  if (has(~kKnown) || !std::has_single_bit(static_cast<unsigned>(mode & kAccess))) {
    RaiseArgument(MPI_ERR_AMODE, "amode",
                  "needs exactly one of MPI_MODE_RDONLY, MPI_MODE_RDWR and MPI_MODE_WRONLY, and no "
                  "unknown bit");
  }
  if (has(MPI_MODE_RDONLY) && has(MPI_MODE_CREATE | MPI_MODE_EXCL))
    RaiseArgument(MPI_ERR_AMODE, "amode", "asks to create a file that is only read");
  if (has(MPI_MODE_RDWR) && has(MPI_MODE_SEQUENTIAL))
    RaiseArgument(MPI_ERR_AMODE, "amode", "has both MPI_MODE_RDWR and MPI_MODE_SEQUENTIAL");
  return has(MPI_MODE_RDONLY) ? O_RDONLY : has(MPI_MODE_RDWR) ? O_RDWR : O_WRONLY;
}

int Permissions(const KeyValues& info) {
  const std::string* octal = info.Find("file_perm");
  if (octal == nullptr) return 0666;
  char* end = nullptr;
  const long permissions = std::strtol(octal->c_str(), &end, 8);
  if (octal->empty() || *end != '\0' || permissions < 0 || permissions > 07777)
    Raise(MPI_ERR_INFO_VALUE, "file_perm is '", *octal, "', not permissions in octal");
  return static_cast<int>(permissions);
}

}  // namespace

constinit HandleTable File::handles({"file", "MPI_FILE_NULL", 280, MPI_ERR_FILE});

File::File(Communicator& parent, std::string_view filename, int mode, const KeyValues& info)
    : ErrorScope(ObjectKind::kFile), mode_(mode), comm_(coll::Duplicate(parent)) {
  name = PathOf(filename);
  set_error_handler(ErrorScopeOf(nullptr)->error_handler());
  if (std::ranges::count(coll::Share(*comm_, mode), mode) != comm_->size())
    RaiseArgument(MPI_ERR_NOT_SAME, "amode", "differs between the ranks");
  const int flags = OpenFlags(mode);
  const int creating = Has(MPI_MODE_CREATE) ? O_CREAT : 0;
  coll::AtRoot(*comm_, 0, [&] {
    storage.Open(name, flags | creating | (creating != 0 && Has(MPI_MODE_EXCL) ? O_EXCL : 0),
                 Permissions(info));
  });
  coll::AllOrNone(*comm_, [&] {
    // O_CREAT gets past an NFS client's memory that there was no such file.
    if (comm_->rank() != 0) storage.Open(name, flags | creating, Permissions(info));
    if (Has(MPI_MODE_APPEND)) pointer = storage.Size();
    if (comm_->rank() == 0) shared_pointer.Set(pointer);
  });
  hints.Set("collective_buffering", "true");
  hints.Set("cb_buffer_size", Cat(4 << 20));
  hints.Set("cb_nodes", Cat(std::min(comm_->size(), 16)));
  hints.Set("mpi_memory_alloc_kinds", kMemoryKinds);
  AdoptHints(info);
  hints.Set("filename", name.substr(0, MPI_MAX_INFO_VAL - 1));
}

void File::AdoptHints(const KeyValues& info) {
  for (const char* key : {"cb_buffer_size", "cb_nodes"}) {
    const std::string* value = info.Find(key);
    if (value != nullptr && ParseInteger(Trim(*value)).value_or(0) > 0)
      hints.Set(key, Trim(*value));
  }
  if (info.Find("collective_buffering") != nullptr)
    hints.Set("collective_buffering", info.IsTrue("collective_buffering") ? "true" : "false");
}

void File::Close() {
  events::file_synchronizing(*this);
  const bool deletes = Has(MPI_MODE_DELETE_ON_CLOSE);
  coll::AllOrNone(*comm_, [&] { storage.Close(); });
  if (deletes) coll::AtRoot(*comm_, 0, [&] { io::Storage::Delete(name); });
}

ErrorScope* File::ErrorScopeOf(File* file) {
  if (file != nullptr || !Runtime::is_running) return file;
  return runtime().service<Files>().default_scope.get();
}

std::string File::PathOf(std::string_view filename) {
  for (const std::string_view prefix : {"ufs:", "nfs:", "lustre:", "gpfs:"}) {
    if (filename.starts_with(prefix)) return std::string(filename.substr(prefix.size()));
  }
  return std::string(filename);
}

}  // namespace limpid::mpi
