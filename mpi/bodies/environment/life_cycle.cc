#include "mpi/api/environment.h"
#include "mpi/bodies/environment/running.h"
#include "mpi/coll/internal.h"
#include "mpi/dynamic/spawn.h"
#include "mpi/runtime/runtime.h"

namespace limpid::api {

using namespace mpi;

namespace {

enum class World : uint8_t { kNotStarted, kOpen, kFinalized };
World world_state = World::kNotStarted;
int world_thread_level = MPI_THREAD_SINGLE;

void Define(MPI_Comm handle, const char* name, Group& group, pml::Context context) {
  const Ref comm = Make<Communicator>(group, context);
  comm->name = name;
  Predefine(handle, *comm);
}

}  // namespace

void Init(int* argc, char*** argv) {
  int provided = 0;
  Init_thread(argc, argv, MPI_THREAD_SINGLE, provided);
}

void Init_thread(int* /*argc*/, char*** /*argv*/, int required, int& provided) {
  if (world_state != World::kNotStarted) Raise(MPI_ERR_OTHER, "MPI can be started only once");
  ThreadLevelName(required);
  StartUsing(required);
  provided = world_thread_level = required;
  runtime().main_thread = pthread_self();
  const Job& job = runtime().job;
  Define(MPI_COMM_WORLD, "MPI_COMM_WORLD", *Group::OfJob(nullptr),
         Communicator::ContextFrom(job.id()));
  Define(MPI_COMM_SELF, "MPI_COMM_SELF", *Group::Of({job.rank()}), Communicator::FreshContext());
  world_state = World::kOpen;
  dynamic::ConnectToParent(*Find<Communicator>(MPI_COMM_WORLD));
}

void Finalize() {
  if (world_state != World::kOpen)
    Raise(MPI_ERR_OTHER, "only sessions are open, not MPI_COMM_WORLD");
  Communicator& world = *Find<Communicator>(MPI_COMM_WORLD);
  Find<Communicator>(MPI_COMM_SELF)->attributes.DeleteAll();
  world.attributes.DeleteAll();
  // Waiting here also moves the buffered and freed sends that other ranks still need.
  coll::Synchronize(world);
  world_state = World::kFinalized;
  for (MPI_Comm handle : {MPI_COMM_WORLD, MPI_COMM_SELF})
    Communicator::handles.Undefine(HandleCast<uintptr_t>(handle));
  StopUsing(true);
}

void Initialized(int& flag) { flag = world_state != World::kNotStarted; }

void Finalized(int& flag) { flag = world_state == World::kFinalized; }

void Query_thread(int& provided) {
  provided = world_state == World::kOpen ? world_thread_level : runtime().thread_level;
}

void Is_thread_main(int& flag) { flag = pthread_equal(pthread_self(), runtime().main_thread) != 0; }

}  // namespace limpid::api
