#include "mpi/coll/flat.h"

#include <bit>

#include "mpi/coll/board.h"
#include "mpi/coll/reducing.h"

namespace limpid::mpi::coll {
namespace {

// Null unless all ranks have pinned their `data`.
const Board* Pin(Communicator& comm, const ConstBuffer& data, bool is_suitable) {
  Board* board = Board::For(comm);
  const size_t size = is_suitable ? data.size() : Board::kNoNote;
  const bool is_pinned =
      board != nullptr && board->Exchange(size, [&](Bytes note) { data.Pack(0, note); });
  return is_pinned ? board : nullptr;
}

}  // namespace

[[gnu::hot]] bool TryFlatBarrier(Communicator& comm) { return Pin(comm, {}, true) != nullptr; }

[[gnu::hot]] bool TryFlatAllreduce(Communicator& comm, const Reduction& reduction,
                                   const ConstBuffer& mine, const Buffer& result) {
  // Every rank would call a user's function for every other.
  const Board* board = Pin(comm, mine, reduction.granularity() != 0);
  if (board == nullptr) return false;
  constexpr size_t kLevels = std::bit_width(unsigned{Board::kMostRanks});
  std::array<std::byte, kLevels * Board::kLargestNote> scratch;
  const auto operand = [&](int rank) -> ConstBytes { return board->NoteOf(rank); };
  result.Unpack(0, ReduceLikeAllreduce(reduction, comm.size(), operand, scratch));
  return true;
}

bool TryFlatAllgather(Communicator& comm, const ConstBuffer& mine, const Buffer& all) {
  const Board* board = Pin(comm, mine, mine.size() == all.size() / comm.size());
  if (board == nullptr) return false;
  for (int rank = 0; rank < comm.size(); ++rank)
    all.Unpack(rank * mine.size(), board->NoteOf(rank));
  return true;
}

bool TryFlatAlltoall(Communicator& comm, const ConstBuffer& outgoing, const Buffer& incoming) {
  const Board* board = Pin(comm, outgoing, outgoing.size() == incoming.size());
  if (board == nullptr) return false;
  const Count block = incoming.size() / comm.size();
  for (int rank = 0; rank < comm.size(); ++rank)
    incoming.Unpack(rank * block, board->NoteOf(rank).subspan(comm.rank() * block, block));
  return true;
}

}  // namespace limpid::mpi::coll
