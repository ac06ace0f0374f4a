#include "btl/directory.h"

#include <sys/stat.h>

#include "base/build.h"
#include "base/descriptor.h"
#include "base/hash.h"
#include "memchecker/shadow.h"

namespace limpid::btl {
namespace {

// Abstract Unix sockets belong to a network namespace of a running kernel.
uint64_t NetworkIdentity() {
  struct stat space{};
  stat("/proc/self/ns/net", &space);
  return Mix(Hash(ReadFile("/proc/sys/kernel/random/boot_id", 64).value_or(HostName())),
             space.st_ino);
}

std::string KeyOf(int rank) { return Cat("limpid-contact-", rank); }
std::string LibraryKey() { return "limpid-library"; }

}  // namespace

Directory::Directory(Job& job) : job_(job), next_number_(job.size()) {}

Contact& Directory::own() {
  if (own_) return *own_;
  Contact contact{};
  contact.job = job_.id();
  contact.network = NetworkIdentity();
  contact.secret = Secret::Random();
  contact.rank = job_.rank();
  contact.tracks_definedness = memchecker::Tracking();
  LibraryName().copy(contact.library.data(), contact.library.size());
  HostLabel().copy(contact.host.data(), contact.host.size());
  return own_.emplace(contact);
}

void Directory::PublishToJob() {
  job_.Put(KeyOf(self()), own().ToText());
  // As text, which every version can read whatever its contacts look like.
  if (self() == 0) job_.Put(LibraryKey(), PercentEncoded(Cat(LibraryName(), "@", HostLabel())));
  job_.Barrier();
  const std::string first = PercentDecoded(job_.Get(0, LibraryKey()));
  const size_t at = first.find('@');
  if (first.substr(0, at) != LibraryName()) {
    Fail("it runs Limpid ", LibraryName(), ", but rank 0 on host ", first.substr(at + 1), " runs ",
         first.substr(0, at), "; install the same on all hosts, or name it with mpiexec --prefix");
  }
  job_.Barrier();  // Nobody goes on to meet a rank that differs.
}

void Directory::RequireSameLibrary(const Contact& other) {
  if (other.library == own().library) return;
  Fail("the other process, on host ", other.host_name(), ", runs Limpid ", other.library_name(),
       ", but this one runs ", own().library_name(), "; both need the same library");
}

int Directory::Admit(const Contact& contact) {
  RequireSameLibrary(contact);
  int process = contact.rank;
  if (contact.job != job_.id()) {
    const auto [entry, is_new] =
        foreign_numbers_.try_emplace({contact.job, contact.rank}, next_number_);
    if (is_new) ++next_number_;
    process = entry->second;
  } else if (process < 0 || process >= job_.size()) {
    Fail("a process claims to be rank ", process, " of this job");
  }
  contacts_[process] = contact;
  return process;
}

const Contact& Directory::ContactOf(int process) {
  if (process == self()) return own();
  if (!contacts_.contains(process)) Admit(Contact::FromText(job_.Get(process, KeyOf(process))));
  return contacts_.at(process);
}

std::string Directory::Describe(int process) {
  const Contact& contact = ContactOf(process);
  return Cat("rank ", contact.rank, IsForeign(process) ? " of a connected job" : "", " on host ",
             contact.host_name());
}

}  // namespace limpid::btl
