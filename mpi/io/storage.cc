#include "mpi/io/storage.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <optional>

#include "base/library_lock.h"

namespace limpid::mpi::io {
namespace {

int ClassOf(int cause) {
  switch (cause) {
    case ENOENT:
      return MPI_ERR_NO_SUCH_FILE;
    case EEXIST:
      return MPI_ERR_FILE_EXISTS;
    case EACCES:
    case EPERM:
      return MPI_ERR_ACCESS;
    case ENAMETOOLONG:
    case ENOTDIR:
    case EISDIR:
    case ELOOP:
      return MPI_ERR_BAD_FILE;
    case ENOSPC:
      return MPI_ERR_NO_SPACE;
    case EDQUOT:
    case EFBIG:
      return MPI_ERR_QUOTA;
    case EROFS:
      return MPI_ERR_READ_ONLY;
    case EBUSY:
    case ETXTBSY:
      return MPI_ERR_FILE_IN_USE;
    default:
      return MPI_ERR_IO;
  }
}

[[noreturn]] void RaiseFor(int cause, std::string_view action, const std::string& path) {
  Raise(ClassOf(cause), "cannot ", action, " '", path, "': ", std::strerror(cause));
}

// Past the limit the kernel would send SIGXFSZ, which ends the process.
void RequireWithinLimit(Count end, const std::string& path) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(end) > limit.rlim_cur) {
    Raise(MPI_ERR_QUOTA, "cannot write '", path, "' up to byte ", end,
          ": the limit on file size is ", limit.rlim_cur, " (see ulimit -f)");
  }
}

}  // namespace

Storage::RangeLock::RangeLock(Storage& storage, Bounds range, bool writes)
    : storage_(storage), range_(range) {
  while (storage.Lock(range, writes ? F_WRLCK : F_RDLCK) != 0) {
    if (errno != EINTR) RaiseFor(errno, "lock, as atomic mode needs,", storage.path_);
  }
  storage.is_locked_ = true;
}

Storage::RangeLock::~RangeLock() {
  storage_.Lock(range_, F_UNLCK);
  storage_.is_locked_ = false;
}

int Storage::Lock(Bounds range, short type) const {
  flock lock{};
  lock.l_type = type;
  lock.l_start = range.low;
  lock.l_len = range.high - range.low;
  return fcntl(file_.get(), F_OFD_SETLKW, &lock);
}

void Storage::Open(const std::string& path, int flags, int permissions) {
  path_ = path;
  file_ = Descriptor(open(path.c_str(), flags | O_CLOEXEC, permissions));
  if (!file_.is_open()) RaiseFor(errno, "open", path);
  struct stat facts{};
  if (fstat(file_.get(), &facts) == 0 && S_ISDIR(facts.st_mode)) RaiseFor(EISDIR, "open", path);
  has_contents_ = !S_ISCHR(facts.st_mode);
}

void Storage::Close() {
  const Descriptor file = std::move(file_);
  // Some file systems tell of a failed write only now.
  if (is_dirty_ && fdatasync(file.get()) != 0 && errno != EINVAL) RaiseFor(errno, "write", path_);
}

void Storage::Delete(const std::string& path) {
  if (unlink(path.c_str()) != 0) RaiseFor(errno, "delete", path);
}

// Returns minus an errno on failure. This process's threads share a range lock, so the library
// lock must keep them apart.
template <class SystemCall>
ssize_t Storage::Transfer(const SystemCall& call) const {
  std::optional<Unlocked> unlocked;
  if (!is_locked_) unlocked.emplace();
  ssize_t done = 0;
  while ((done = call()) < 0 && errno == EINTR) {
  }
  return done < 0 ? -errno : done;
}

Count Storage::ReadAt(Count offset, Bytes out) const {
  Count total = 0;
  for (ssize_t done = 1; done != 0 && total < std::ssize(out); total += done) {
    done = Transfer(
        [&] { return pread(file_.get(), &out[total], out.size() - total, offset + total); });
    if (done < 0) RaiseFor(static_cast<int>(-done), "read", path_);
  }
  return total;
}

void Storage::WriteAt(Count offset, ConstBytes data) {
  RequireWithinLimit(CheckedSum(offset, std::ssize(data)), path_);
  is_dirty_ = true;
  while (!data.empty()) {
    const ssize_t done =
        Transfer([&] { return pwrite(file_.get(), data.data(), data.size(), offset); });
    if (done <= 0)
      RaiseFor(done == 0 ? ENOSPC : static_cast<int>(-done), Cat("write byte ", offset, " of"),
               path_);
    offset += done;
    data = data.subspan(done);
  }
}

Count Storage::Size() const {
  const off_t size = lseek(file_.get(), 0, SEEK_END);  // Unlike fstat, it asks an NFS server.
  if (size < 0) RaiseFor(errno, "find the size of", path_);
  return size;
}

void Storage::Resize(Count size) {
  RequireWithinLimit(size, path_);
  if (ftruncate(file_.get(), size) != 0) RaiseFor(errno, "resize", path_);
}

void Storage::Reserve(Count size) {
  RequireWithinLimit(size, path_);
  const int cause = size == 0 ? 0 : posix_fallocate(file_.get(), 0, size);
  if (cause != 0) RaiseFor(cause, "reserve space for", path_);
}

void Storage::Sync() {
  // An NFS client trusts its cache until the file is opened again, or locked.
  if (struct statfs system{};
      fstatfs(file_.get(), &system) == 0 && system.f_type == NFS_SUPER_MAGIC) {
    constexpr Bounds kUnusedByte{INT64_MAX - 1, INT64_MAX};
    if (!is_locked_ && Lock(kUnusedByte, F_RDLCK) == 0) Lock(kUnusedByte, F_UNLCK);
  }
  if (!std::exchange(is_dirty_, false)) return;
  const ssize_t result = Transfer([&] { return fdatasync(file_.get()); });
  if (result < 0 && result != -EINVAL) RaiseFor(static_cast<int>(-result), "write", path_);
}

}  // namespace limpid::mpi::io
