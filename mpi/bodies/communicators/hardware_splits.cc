#include <algorithm>

#include "base/hardware.h"
#include "base/hash.h"
#include "mpi/api/arguments.h"
#include "mpi/api/communicators.h"
#include "mpi/api/environment.h"
#include "mpi/coll/internal.h"
#include "mpi/coll/new_communicators.h"
#include "mpi/runtime/runtime.h"

namespace limpid::api {

using namespace mpi;

namespace {

constexpr std::string_view kProvider = "hwloc://";
constexpr std::string_view kResourceKey = "mpi_hw_resource_type";

// A place is the same number for the processes that share it.
using Place = uint64_t;
constexpr Place kNowhere = 0;

Place SharedMemory() { return Mix(runtime().job.id(), runtime().job.ranks_on_this_host().front()); }

Place PlaceIn(std::string_view resource) {
  if (resource == "mpi_shared_memory") return SharedMemory();
  if (resource.starts_with(kProvider)) resource.remove_prefix(kProvider.size());
  const std::optional<int> first = hardware::ResourceThatHolds(resource);
  return first ? Mix(SharedMemory(), *first) : kNowhere;
}

Place GuidedPlace(int split_type, const Info& info) {
  if (const std::string* resource = info.Find(kResourceKey)) return PlaceIn(*resource);
  const std::string* set = info.Find("mpi_pset_name");
  if (split_type != MPI_COMM_TYPE_RESOURCE_GUIDED || set == nullptr) return kNowhere;
  if (Lowercase(*set) == "mpi://world") return runtime().job.id();
  return Lowercase(*set) == "mpi://self" ? Mix(~runtime().job.id(), runtime().job.rank())
                                         : kNowhere;
}

// The largest type of resource that parts the ranks, if there is one.
std::string PartingResource(Communicator& comm) {
  for (const std::string_view type : hardware::ResourceTypes()) {
    std::vector<Place> places = coll::Share(comm, PlaceIn(type));
    const bool all_have_one = std::erase(places, kNowhere) == 0;
    if (!places.empty() &&
        (!all_have_one || std::ranges::count(places, places[0]) != std::ssize(places)))
      return Cat(kProvider, type);
  }
  return {};
}

}  // namespace

void Comm_split_type(Communicator& comm, int split_type, int key, const Info& info,
                     MPI_Comm& newcomm) {
  const bool guided =
      split_type == MPI_COMM_TYPE_HW_GUIDED || split_type == MPI_COMM_TYPE_RESOURCE_GUIDED;
  if (!guided && split_type != MPI_COMM_TYPE_SHARED && split_type != MPI_COMM_TYPE_HW_UNGUIDED &&
      split_type != MPI_UNDEFINED) {
    RaiseArgument(MPI_ERR_ARG, "split_type", "is ", split_type, ", which is no split type");
  }
  const Ref willing = coll::Split(comm, split_type == MPI_UNDEFINED ? MPI_UNDEFINED : 0, 0);
  if (!willing) return;
  const std::string resource =
      split_type == MPI_COMM_TYPE_HW_UNGUIDED ? PartingResource(*willing) : "";
  Place place = guided ? GuidedPlace(split_type, info) : PlaceIn(resource);
  if (split_type == MPI_COMM_TYPE_SHARED) place = SharedMemory();
  const std::vector<Place> places = coll::Share(*willing, place);
  const auto color = static_cast<int>(std::ranges::find(places, place) - places.begin());
  const Ref part = coll::Split(*willing, place == kNowhere ? MPI_UNDEFINED : color, key);
  if (!part) return;
  part->hints.Adopt(info);
  const std::string* asked = guided ? info.Find(kResourceKey) : nullptr;
  if (asked != nullptr || !resource.empty())
    part->hints.Set(kResourceKey, asked != nullptr ? *asked : resource);
  // The standard has the unguided split say in the caller's own object what it chose.
  if (Info* writable = Find<Info>(HandleOf(info)); writable != nullptr && !resource.empty())
    writable->Set(kResourceKey, resource);
  newcomm = Publish(*part);
}

void Get_hw_resource_info(MPI_Info& hw_info) {
  const Ref info = Make<Info>();
  for (const std::string_view type : hardware::ResourceTypes())
    info->Set(Cat(kProvider, type), hardware::ResourceThatHolds(type) ? "true" : "false");
  hw_info = Publish(*info);
}

}  // namespace limpid::api
