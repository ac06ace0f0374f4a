#pragma once

#include <span>
#include <vector>

#include "btl/wire.h"
#include "mpi/comm/communicator.h"

// Collectives on the library's own data, which is never lent. On an intercommunicator they go over
// everyone(), and count ranks as it does.
namespace limpid::mpi::coll {

void Synchronize(Communicator& comm, const CollectiveArguments& arguments = {});

void BroadcastBytes(Communicator& comm, Bytes data, int root);

// `all` has room for one `mine` from each rank.
void ShareBytes(Communicator& comm, ConstBytes mine, Bytes all);

// Each rank's value, by rank.
template <btl::WireFormat T>
std::vector<T> Share(Communicator& comm, const T& mine) {
  std::vector<T> all(comm.everyone().size());
  ShareBytes(comm, BytesOf(mine), std::as_writable_bytes(std::span(all)));
  return all;
}

// Gives each rank its parcel, and returns those for this one, by sender.
using Parcel = std::vector<std::byte>;
std::vector<Parcel> ExchangeParcels(Communicator& comm, std::vector<Parcel> outgoing);

template <btl::WireFormat T>
void Append(Parcel& parcel, const T& value) {
  parcel.resize(parcel.size() + sizeof value);
  btl::WriteHeader(&parcel[parcel.size() - sizeof value], value);
}

// Runs `action` on every rank. If it fails on any, all raise an error: their own, or the first.
void AllOrNone(Communicator& comm, FunctionRef<void()> action,
               const CollectiveArguments& arguments = {});

// The same for an action of the root's alone. It is over when this returns.
inline void AtRoot(Communicator& comm, int root, FunctionRef<void()> action) {
  AllOrNone(comm,
            [&] {
              if (comm.rank() == root) action();
            },
            {.root = root});
}

}  // namespace limpid::mpi::coll
