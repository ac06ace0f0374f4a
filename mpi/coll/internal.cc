#include "mpi/coll/internal.h"

#include <algorithm>

#include "mpi/coll/flat.h"
#include "mpi/coll/movement.h"
#include "mpi/coll/schedule.h"

namespace limpid::mpi::coll {
namespace {

void ShareIn(const Team& team, ConstBytes mine, Bytes all) {
  Schedule schedule(team);
  Allgather(schedule, mine, all, EqualBlocks(schedule.size(), mine.size()));
  schedule.Run();
}

}  // namespace

void Synchronize(Communicator& comm, const CollectiveArguments& arguments) {
  if (TryFlatBarrier(comm)) return;
  Schedule schedule(comm.NextCollectiveOfEveryone(arguments));
  Barrier(schedule);
  schedule.Run();
}

void BroadcastBytes(Communicator& comm, Bytes data, int root) {
  Schedule schedule(comm.NextCollectiveOfEveryone());
  Broadcast(schedule, data, root);
  schedule.Run();
}

void ShareBytes(Communicator& comm, ConstBytes mine, Bytes all) {
  const Team team = comm.NextCollectiveOfEveryone();
  if (!TryFlatAllgather(comm, ConstBuffer(mine), Buffer(all))) ShareIn(team, mine, all);
}

std::vector<Parcel> ExchangeParcels(Communicator& comm, std::vector<Parcel> outgoing) {
  std::vector<uint64_t> sizes_out;
  std::ranges::transform(outgoing, std::back_inserter(sizes_out), &Parcel::size);
  std::vector<uint64_t> sizes_in(outgoing.size());
  Schedule sizes(comm.NextCollectiveOfEveryone());
  Alltoall(sizes, std::as_bytes(std::span(sizes_out)), std::as_writable_bytes(std::span(sizes_in)));
  sizes.Run();

  sizes_in[comm.everyone().rank()] = 0;
  std::vector<Parcel> incoming(sizes_in.begin(), sizes_in.end());
  Schedule parcels(comm.NextCollectiveOfEveryone());
  incoming[parcels.rank()] = std::move(outgoing[parcels.rank()]);
  for (int distance = 1; distance < parcels.size(); ++distance) {
    const int rank = (parcels.rank() + distance) % parcels.size();
    if (!incoming[rank].empty()) parcels.Receive(rank, incoming[rank]);
    if (!outgoing[rank].empty()) parcels.Send(rank, outgoing[rank]);
  }
  parcels.Run();
  return incoming;
}

void AllOrNone(Communicator& comm, FunctionRef<void()> action,
               const CollectiveArguments& arguments) {
  std::optional<Error> own;
  try {
    action();
  } catch (const Error& error) {
    own = error;
  } catch (const Failure& failure) {
    own.emplace(MPI_ERR_OTHER, failure.what());
  }
  const int code = own ? own->code() : MPI_SUCCESS;
  std::vector<int> codes(comm.everyone().size());
  ShareIn(comm.NextCollectiveOfEveryone(arguments), BytesOf(code),
          std::as_writable_bytes(std::span(codes)));
  const auto failed = std::ranges::find_if(codes, [](int one) { return one != MPI_SUCCESS; });
  if (failed == codes.end()) return;
  const auto rank = static_cast<int>(failed - codes.begin());
  std::array<char, MPI_MAX_ERROR_STRING> cause{};
  if (own) std::string_view(own->what()).copy(cause.data(), cause.size() - 1);
  BroadcastBytes(comm, WritableBytesOf(cause), rank);
  if (own) throw Error(*own);
  Raise(*failed, cause.data(), " (on rank ", rank, ")");
}

}  // namespace limpid::mpi::coll
