#include <algorithm>

#include "tests/random/world.h"

namespace limpid::test {

// Between two different ranks, with a random datatype.
const char* PlantBug(World& world, MPI_Win window) {
  const int first = world.AnyRank();
  const int second = (first + 1 + world.Below(world.size() - 1)) % world.size();
  const bool is_first = world.rank() == first;
  const bool is_second = world.rank() == second;
  Shape shape = world.AnyShape();
  if (shape.lowest > 0) shape = world.Unsigneds(3);
  void* in = world.Address({world.rank(), Area::kIn, 0}, shape);
  void* out = world.Address({world.rank(), Area::kOut, 0}, shape);
  const int byte = shape.bytes[world.Below(static_cast<int>(shape.bytes.size()))];
  char* inside_in = static_cast<char*>(in) + shape.lowest + byte;
  char* inside_out = static_cast<char*>(out) + shape.lowest + byte;
  const MPI_Comm comm = MPI_COMM_WORLD;  // NOLINT(misc-misplaced-const)
  std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  const auto finish = [&](const char* kind) {
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    return kind;
  };
  MPI_Barrier(comm);
  switch (world.Below(7)) {
    case 0:
      if (is_first) MPI_Isend(in, shape.count, shape.type, second, 0, comm, requests.data());
      if (is_first) *inside_in ^= 1;
      if (is_second) MPI_Recv(out, shape.count, shape.type, first, 0, comm, MPI_STATUS_IGNORE);
      return finish("buffer-changed");
    case 1:
      if (is_first) MPI_Send(in, shape.count, shape.type, second, 0, comm);
      if (is_first) MPI_Send(in, 1, MPI_CHAR, second, 0, comm);
      if (is_second) MPI_Irecv(out, shape.count, shape.type, first, 0, comm, requests.data());
      if (is_second) MPI_Irecv(inside_out, 1, MPI_CHAR, first, 0, comm, &requests[1]);
      return finish("buffer-overlap");
    case 2:
      if (is_first)
        MPI_Send(world.Address({first, Area::kIn, 0}, {}), 1, MPI_FLOAT, second, 0, comm);
      if (is_second)
        MPI_Recv(world.Address({second, Area::kOut, 0}, {}), 1, MPI_INT, first, 0, comm,
                 MPI_STATUS_IGNORE);
      return "type-mismatch";
    case 3:
      MPI_Win_fence(0, window);
      if (is_first)
        MPI_Put(in, shape.count, shape.type, second, -shape.lowest, shape.count, shape.type,
                window);
      if (is_second) MPI_Get(inside_out, 1, MPI_CHAR, second, byte, 1, MPI_CHAR, window);
      MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
      return "rma-race";
    case 4:
      if (is_first) MPI_Isend(in, shape.count, shape.type, second, 0, comm, requests.data());
      if (is_second) MPI_Recv(out, shape.count, shape.type, first, 0, comm, MPI_STATUS_IGNORE);
      return "pending-request";
    case 5:
      MPI_Allreduce(MPI_IN_PLACE, inside_out, 1, MPI_UNSIGNED_CHAR, is_first ? MPI_MAX : MPI_SUM,
                    comm);
      return "collective-mismatch";
    default:
      if (is_first || is_second)
        MPI_Issend(in, shape.count, shape.type, first + second - world.rank(), 0, comm,
                   requests.data());
      return finish("deadlock");
  }
}

bool TouchNearAccess(World& world, MPI_Win window) {
  const int origin = world.AnyRank();
  const int target = world.AnyRank();
  const bool puts = world.Below(2) == 0;
  const bool stores = world.Below(2) == 0;
  Shape shape = world.AnyShape();
  if (shape.lowest > 0) shape = world.Unsigneds(3);
  const int byte = world.Below(std::min(shape.span + 8, world.area_size()));
  const int turn = world.Below(2);
  // A barrier orders what the target does first, but does not complete an access.
  const bool races = turn == 0 && (puts || stores) && std::ranges::count(shape.bytes, byte) != 0;
  MPI_Win_fence(0, window);
  for (int step = 0; step < 2; ++step) {
    if (step == turn && world.rank() == origin) {
      const auto with = [&](auto function) {
        function(world.Address({origin, Area::kIn, 0}, shape), shape.count, shape.type, target,
                 -shape.lowest, shape.count, shape.type, window);
      };
      puts ? with(MPI_Put) : with(MPI_Get);
    } else if (step != turn && world.rank() == target) {
      volatile uint8_t& cell = world.ByteAt({target, Area::kWindow, 0}, byte);
      static volatile uint8_t copy = 0;
      if (stores) {
        cell = copy;
      } else {
        copy = cell;
      }
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  return races;
}

}  // namespace limpid::test
