#include "mpi/coll/flat.h"

#include <bit>

#include "mpi/coll/reducing.h"
#include "mpi/coll/shared_exchange.h"

namespace limpid::mpi::coll {
namespace {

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
  // Every rank would call a user's function for every other.
  const SharedExchange* exchange = PublishToAll(comm, mine, reduction.granularity() != 0);
  if (exchange == nullptr) return false;
  constexpr size_t kLevels = std::bit_width(unsigned{SharedExchange::kMostRanks});
  std::array<std::byte, kLevels * SharedExchange::kLargestBlock> scratch;
  const auto operand = [&](int rank) -> ConstBytes { return exchange->BlockOf(rank); };
  result.Unpack(0, ReduceLikeAllreduce(reduction, comm.size(), operand, scratch));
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
