#include "mpi/coll/flat.h"

#include <bit>

#include "mpi/coll/reducing.h"
#include "mpi/coll/schedule.h"
#include "mpi/coll/shared_exchange.h"

namespace limpid::mpi::coll {
namespace {

void Deliver(int sender, ConstBytes data, const Buffer& buffer) {
  if (std::ssize(data) != buffer.size())
    throw Schedule::SizeError(sender, std::ssize(data), buffer.size());
  buffer.Unpack(0, data);
}

// Every rank would call a user's function for every other.
bool IsCheap(const Reduction& reduction, const Communicator& comm) {
  return reduction.granularity() != 0 || comm.size() == 2;
}

// Null unless all ranks have published their `data`.
const SharedExchange* PublishToAll(Communicator& comm, const ConstBuffer& data, bool is_suitable) {
  SharedExchange* exchange = SharedExchange::For(comm);
  const size_t size = is_suitable ? data.size() : SharedExchange::kNoBlock;
  const bool is_shared =
      exchange != nullptr && exchange->Exchange(size, [&](Bytes block) { data.Pack(0, block); });
  return is_shared ? exchange : nullptr;
}

}  // namespace

[[gnu::hot]] bool TryFlatBarrier(Communicator& comm) {
  return PublishToAll(comm, {}, true) != nullptr;
}

[[gnu::hot]] bool TryFlatAllreduce(Communicator& comm, const Reduction& reduction,
                                   const ConstBuffer& mine, const Buffer& result) {
  const SharedExchange* exchange = PublishToAll(comm, mine, IsCheap(reduction, comm));
  if (exchange == nullptr) return false;

  const auto operand = [&](int rank) -> ConstBytes { return exchange->BlockOf(rank); };
  result.Unpack(0, ReduceLikeAllreduce(reduction, comm.size(), operand, exchange->scratch()));
  return true;
}

bool TryFlatAllgatherv(Communicator& comm, const ConstBuffer& mine,
                       std::span<const Buffer> blocks) {
  SharedExchange* exchange = SharedExchange::For(comm);
  if (exchange == nullptr ||
      !exchange->ExchangeUneven(mine.size(), [&](Bytes block) { mine.Pack(0, block); })) {
    return false;
  }
  for (int rank = 0; rank < comm.size(); ++rank)
    Deliver(rank, exchange->BlockOf(rank), blocks[rank]);
  return true;
}

// A block has the ends of its parts, and then those.
bool TryFlatAlltoallv(Communicator& comm, std::span<const Buffer> outgoing,
                      std::span<const Buffer> incoming) {
  using End = uint16_t;
  SharedExchange* exchange = SharedExchange::For(comm);
  if (exchange == nullptr) return false;
  const Buffer& own = outgoing[comm.rank()];
  const size_t first = outgoing.size() * sizeof(End);
  size_t size = first - own.size();
  for (const Buffer& part : outgoing) size += part.size();
  const auto write = [&](Bytes block) {
    size_t end = first;
    for (size_t rank = 0; rank < outgoing.size(); ++rank) {
      const Bytes part = block.subspan(end, &outgoing[rank] == &own ? 0 : outgoing[rank].size());
      outgoing[rank].Pack(0, part);
      btl::WriteHeader(&block[rank * sizeof(End)], static_cast<End>(end += part.size()));
    }
  };
  const bool is_own_sound = own.size() == incoming[comm.rank()].size();
  if (!exchange->ExchangeUneven(is_own_sound ? size : SharedExchange::kNoBlock, write))
    return false;
  if (const Buffer& place = incoming[comm.rank()];
      own.address() != place.address() || &own.type() != &place.type())
    place.CopyFrom(own);
  for (int rank = 0; rank < comm.size(); ++rank) {
    const ConstBytes block = exchange->BlockOf(rank);
    const auto end_of = [&](int part) -> size_t {
      return part < 0 ? first : btl::Reader(block.subspan(part * sizeof(End))).Read<End>();
    };
    if (rank != comm.rank())
      Deliver(rank, block.first(end_of(comm.rank())).subspan(end_of(comm.rank() - 1)),
              incoming[rank]);
  }
  return true;
}

bool TryFlatAllgather(Communicator& comm, const ConstBuffer& mine, const Buffer& all) {
  const SharedExchange* exchange =
      PublishToAll(comm, mine, mine.size() == all.size() / comm.size());
  if (exchange == nullptr) return false;
  for (int rank = 0; rank < comm.size(); ++rank)
    all.Unpack(rank * mine.size(), exchange->BlockOf(rank));
  return true;
}

bool TryFlatAlltoall(Communicator& comm, const ConstBuffer& outgoing, const Buffer& incoming) {
  const SharedExchange* exchange = PublishToAll(comm, outgoing, outgoing.size() == incoming.size());
  if (exchange == nullptr) return false;
  const Count block = incoming.size() / comm.size();
  for (int rank = 0; rank < comm.size(); ++rank)
    incoming.Unpack(rank * block, exchange->BlockOf(rank).subspan(comm.rank() * block, block));
  return true;
}

}  // namespace limpid::mpi::coll
