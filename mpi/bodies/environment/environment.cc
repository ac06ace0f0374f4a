#include "mpi/api/environment.h"

#include <cstdio>
#include <cstdlib>
#include <unordered_set>

#include "base/clock.h"
#include "diag/symbolizer.h"
#include "mpi/api/call.h"
#include "mpi/comm/communicator.h"
#include "mpi/object/user_memory.h"
#include "mpi/object/user_strings.h"

namespace limpid::api {

using namespace mpi;

namespace {

class UserMemory final : public Service {
 public:
  // Blocks that are left stay the user's, to show up in a leak check.
  std::unordered_set<void*> blocks;
};

}  // namespace

void Abort(MPI_Comm /*comm*/, int errorcode) {
  std::fflush(nullptr);
  events::Obituary obituary;
  events::aborting(errorcode, obituary);
  if (!obituary.is_reported) {
    PrintDiagnostic(Cat(
        "limpid: ", Job::DescribeThisProcess(), " called MPI_Abort with code ", errorcode, " at ",
        Symbolizer().Resolve(CodeAddress::OfCall(current_call.return_address))[0].Brief(), "\n"));
  }
  AbortJob(errorcode);
}

void Get_version(int& version, int& subversion) {
  version = MPI_VERSION;
  subversion = MPI_SUBVERSION;
}

void Get_library_version(char* version, int& resultlen) {
  resultlen = ReturnString(Cat("Limpid ", kVersion, " (", kBuildName, " build, ",
                               kChecked ? "with" : "without", " memchecker)"),
                           version, MPI_MAX_LIBRARY_VERSION_STRING);
}

void Get_processor_name(char* name, int& resultlen) {
  resultlen = ReturnString(HostName(), name, MPI_MAX_PROCESSOR_NAME);
}

double Wtime() {
  // Counting from boot keeps the ranks of a host in step.
  return static_cast<double>(Now()) / kSecond;
}

double Wtick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  return static_cast<double>(resolution.tv_sec * kSecond + resolution.tv_nsec) / kSecond;
}

// The standard leaves its meaning to profiling tools.
void Pcontrol(int /*level*/) {}

void Alloc_mem(MPI_Aint size, const Info& info, void*& baseptr) {
  HeapBlock block = AllocateForUser(size, info);
  runtime().service<UserMemory>().blocks.insert(block.get());
  baseptr = block.release();
}

void Free_mem(void* base) {
  if (base != nullptr && runtime().service<UserMemory>().blocks.erase(base) == 0) {
    RaiseArgument(MPI_ERR_BASE, "base", "is not a block from MPI_Alloc_mem, or was already freed");
  }
  std::free(base);
}

}  // namespace limpid::api
