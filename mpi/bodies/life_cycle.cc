#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/launch_protocol.h"
#include "memchecker/reporting.h"
#include "mpi/api/environment.h"
#include "mpi/api/info.h"
#include "mpi/bodies/leftovers.h"
#include "mpi/coll/internal.h"
#include "mpi/datatype/predefined.h"
#include "mpi/p2p/operations.h"
#include "mpi/p2p/request.h"
#include "mpi/runtime/runtime.h"

namespace limpid::api {

using namespace mpi;

namespace {

// A checked run with the wrong library would pass for a clean one.
void RequireWantedBuild() {
  const char* wanted = std::getenv(launch::kWantedBuild);
  if (wanted != nullptr && wanted != kBuildName) {
    Fail("mpiexec chose the ", wanted, " library, but this program loaded the ", kBuildName,
         " one. It probably has an RPATH and is started by a script; name the program itself on ",
         "mpiexec's command line, or link it with Limpid's mpicc");
  }
}

void WarnIfValgrindIsBlind() {
  const char* preload = std::getenv("LD_PRELOAD");
  if (kChecked || preload == nullptr || runtime().job.size() == 1 || runtime().job.rank() != 0)
    return;
  if (std::string_view(preload).find("vgpreload_memcheck") != std::string_view::npos) {
    PrintDiagnostic(
        "limpid: warning: Valgrind cannot see through the optimized library, and may "
        "report falsely; add --check to mpiexec\n");
  }
}

// The launcher reads a pipe, which stdio would buffer in blocks, to be lost if the job is ended.
void BufferOutputByLine() {
  struct stat output{};
  if (runtime().job.launcher_process() != 0 && fstat(STDOUT_FILENO, &output) == 0 &&
      S_ISFIFO(output.st_mode)) {
    std::fflush(stdout);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
  }
}

void DescribeEnvironment() {
  MPI_Info handle = MPI_INFO_NULL;
  Info_create_env(0, nullptr, handle);
  for (const auto& [key, value] : Find<Info>(handle)->entries()) {
    Find<Info>(MPI_INFO_ENV)->Set(key, value);
  }
  Info_free(handle);
}

}  // namespace

void Init(int* argc, char*** argv) {
  int provided = 0;
  Init_thread(argc, argv, MPI_THREAD_SINGLE, provided);
}

void Init_thread(int* /*argc*/, char*** /*argv*/, int required, int& provided) {
  if (Runtime::phase != Runtime::Phase::kNotStarted)
    Raise(MPI_ERR_OTHER, "MPI can be started only once");
  if (required != MPI_THREAD_SINGLE && required != MPI_THREAD_FUNNELED &&
      required != MPI_THREAD_SERIALIZED && required != MPI_THREAD_MULTIPLE) {
    RaiseArgument(MPI_ERR_ARG, "required", "is ", required, ", which is no thread level");
  }
  RequireWantedBuild();
  Runtime::instance = new Runtime;
  provided = runtime().thread_level = required;
  if (required == MPI_THREAD_MULTIPLE) runtime().progress.AdmitThreads();
  CreatePredefinedDatatypes();
  Op::CreatePredefined();
  Communicator::CreatePredefined();
  DescribeEnvironment();
  BufferOutputByLine();
  WarnIfValgrindIsBlind();
  Runtime::phase = Runtime::Phase::kRunning;
}

void Finalize() {
  Communicator& world = *Find<Communicator>(MPI_COMM_WORLD);
  Find<Communicator>(MPI_COMM_SELF)->attributes.DeleteAll();
  world.attributes.DeleteAll();
  // Waiting here also moves the buffered and freed sends that other ranks still need.
  coll::Synchronize(world);
  Runtime::phase = Runtime::Phase::kFinalized;
  runtime().progress.StopHelper();
  if constexpr (kChecked) ReportLeftovers();
  Request::handles.Clear();
  MatchedMessage::handles.Clear();
  runtime().StopServices();
  Communicator::handles.Clear();
  Group::handles.Clear();
  Op::handles.Clear();
  DestroyDatatypes();
  Keyval::handles.Clear();
  if constexpr (kChecked) memchecker::StopReporting();
  const std::unique_ptr<Runtime> state(std::exchange(Runtime::instance, nullptr));
  state->job.Finalize();
}

void Initialized(int& flag) { flag = Runtime::phase != Runtime::Phase::kNotStarted; }

void Finalized(int& flag) { flag = Runtime::phase == Runtime::Phase::kFinalized; }

void Query_thread(int& provided) { provided = runtime().thread_level; }

void Is_thread_main(int& flag) { flag = pthread_equal(pthread_self(), runtime().main_thread) != 0; }

}  // namespace limpid::api
