// Random steps that are correct under any schedule.

#include "tests/random/world.h"

namespace limpid::test {
namespace {

// In one of the ways that there are.
void Complete(int way, std::vector<MPI_Request>& requests) {
  const auto count = static_cast<int>(requests.size());
  std::vector<int> indices(count);
  for (int result = 0; way == 0 && result != MPI_UNDEFINED;)
    MPI_Waitany(count, requests.data(), &result, MPI_STATUS_IGNORE);
  for (int result = 0; way == 1 && result != MPI_UNDEFINED;)
    MPI_Waitsome(count, requests.data(), &result, indices.data(), MPI_STATUSES_IGNORE);
  for (int done = 0; way == 2 && done == 0;)
    MPI_Testall(count, requests.data(), &done, MPI_STATUSES_IGNORE);
  if (way > 2) MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
  for (MPI_Request& request : requests) {
    if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
  }
}

struct Message {
  Place from;
  Place to;
  Shape shape;
  int tag;
  int source;  // Perhaps a wildcard.
  int send_mode;
  int receive_mode;
};

void Send(World& world, const Message& message, bool may_block,
          std::vector<MPI_Request>& requests) {
  if (message.from.rank != world.rank()) return;
  const auto with = [&](auto function, auto... request) {
    function(world.Address(message.from, message.shape), message.shape.count, message.shape.type,
             message.to.rank, message.tag, MPI_COMM_WORLD, request...);
  };
  if (may_block && message.send_mode > 2) {
    with(message.send_mode == 3 ? MPI_Send : MPI_Ssend);
    return;
  }
  MPI_Request& request = requests.emplace_back();
  with(message.send_mode == 0   ? MPI_Send_init
       : message.send_mode == 1 ? MPI_Issend
                                : MPI_Isend,
       &request);
  if (message.send_mode == 0) MPI_Start(&request);
}

void Receive(World& world, const Message& message, bool may_block,
             std::vector<MPI_Request>& requests) {
  if (message.to.rank != world.rank()) return;
  void* buffer = world.Address(message.to, message.shape);
  const auto with = [&](auto function, auto last) {
    function(buffer, message.shape.count, message.shape.type, message.source, message.tag,
             MPI_COMM_WORLD, last);
  };
  if (may_block && message.receive_mode == 2) {
    with(MPI_Recv, MPI_STATUS_IGNORE);
  } else if (may_block && message.receive_mode == 3) {
    MPI_Message matched = MPI_MESSAGE_NULL;
    MPI_Mprobe(message.source, message.tag, MPI_COMM_WORLD, &matched, MPI_STATUS_IGNORE);
    MPI_Imrecv(buffer, message.shape.count, message.shape.type, &matched, &requests.emplace_back());
  } else {
    with(message.receive_mode == 0 ? MPI_Recv_init : MPI_Irecv, &requests.emplace_back());
    if (message.receive_mode == 0) MPI_Start(&requests.back());
  }
}

enum class Collective : uint8_t {
  kBcast,
  kGather,
  kScatter,
  kAllgather,
  kAlltoall,
  kReduce,
  kAllreduce,
  kScan
};

void Model(World& world, Collective kind, int root, const Shape& shape,
           const std::vector<Place>& in, const std::vector<Place>& out) {
  const int size = world.size();
  for (int to = 0; to < size; ++to) {
    const bool gets = to == root || (kind != Collective::kGather && kind != Collective::kReduce);
    for (int from = 0; gets && from < (kind == Collective::kScan ? to + 1 : size); ++from) {
      if (kind >= Collective::kReduce && from == 0) world.Copy(in[0], out[to], shape);
      if (kind >= Collective::kReduce && from != 0) world.Add(in[from], out[to], shape);
      if (kind == Collective::kBcast && from == root) world.Copy(out[root], out[to], shape, size);
      if (kind == Collective::kScatter && from == root)
        world.Copy(in[root], out[to], shape, size, to, 0);
      if (kind == Collective::kGather || kind == Collective::kAllgather)
        world.Copy(in[from], out[to], shape, size, 0, from);
      if (kind == Collective::kAlltoall) world.Copy(in[from], out[to], shape, size, to, from);
    }
  }
}

// Puts and gets have window memory of their own; sums may share theirs.
void Access(World& world, MPI_Win window, bool may_request,
            const std::function<void(int target, bool begins)>& around) {
  const Shape summed = world.Unsigneds(1 + world.Below(world.area_size() / 16));
  const std::optional<Place> total = world.Take(world.AnyRank(), Area::kWindow, summed);
  for (int accesses = world.Below(4 * world.size()); accesses > 0; --accesses) {
    const int kind = world.Below(3);
    const bool has_request = world.Below(2) == 0 && may_request;
    const Shape shape = kind == 2 ? summed : world.AnyShape();
    const auto origin = world.Take(world.AnyRank(), kind == 1 ? Area::kOut : Area::kIn, shape);
    const auto target = kind == 2 ? total : world.Take(world.AnyRank(), Area::kWindow, shape);
    // A displacement cannot be negative.
    if (!origin || !target || target->offset < shape.lowest) continue;
    if (kind == 0) world.Copy(*origin, *target, shape);
    if (kind == 1) world.Copy(*target, *origin, shape);
    if (kind == 2) world.Add(*origin, *target, shape);
    if (origin->rank != world.rank()) continue;
    MPI_Request request = MPI_REQUEST_NULL;
    const auto with = [&](auto plain, auto requesting, auto... op) {
      const auto call = [&](auto function, auto... more) {
        function(world.Address(*origin, shape), shape.count, shape.type, target->rank,
                 target->offset - shape.lowest, shape.count, shape.type, op..., window, more...);
      };
      has_request ? call(requesting, &request) : call(plain);
    };
    around(target->rank, true);
    if (kind == 0) with(MPI_Put, MPI_Rput);
    if (kind == 1) with(MPI_Get, MPI_Rget);
    if (kind == 2) with(MPI_Accumulate, MPI_Raccumulate, MPI_SUM);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    around(target->rank, false);
  }
}

// A rank's own loads from its window, or stores to it.
void TouchWindow(World& world) {
  const int rank = world.AnyRank();
  const bool stores = world.Below(2) == 0;
  const Shape shape = world.AnyShape();
  const auto from = world.Take(rank, stores ? Area::kIn : Area::kWindow, shape);
  const auto to = world.Take(rank, stores ? Area::kWindow : Area::kOut, shape);
  if (!from || !to) return;
  world.Copy(*from, *to, shape);
  if (rank != world.rank()) return;
  for (const int byte : shape.bytes) world.ByteAt(*to, byte) = world.ByteAt(*from, byte);
}

}  // namespace

// One side is started in full before the other may block. Messages with a shared tag test the
// order.
void ExchangeMessages(World& world) {
  static int unique_tag = 0;
  std::vector<Message> messages;
  for (int count = world.Below(4 * world.size()); count > 0; --count) {
    const Shape shape = world.AnyShape();
    const auto from = world.Take(world.AnyRank(), Area::kIn, shape);
    const auto to = world.Take(world.AnyRank(), Area::kOut, shape);
    if (!from || !to) continue;
    const bool is_wild = world.Below(3) == 0;
    unique_tag = unique_tag % 1'000'000 + 1;
    messages.push_back({*from, *to, shape, is_wild ? unique_tag : 0,
                        is_wild ? MPI_ANY_SOURCE : from->rank, world.Below(5), world.Below(4)});
    world.Copy(*from, *to, shape);
  }
  const bool sends_first = world.Below(2) == 0;
  std::vector<MPI_Request> requests;
  requests.reserve(2 * messages.size());
  for (const Message& message : messages)
    (sends_first ? Send : Receive)(world, message, false, requests);
  for (const Message& message : messages)
    (sends_first ? Receive : Send)(world, message, true, requests);
  Complete(world.Below(4), requests);
}

void RunCollective(World& world) {
  const auto kind = static_cast<Collective>(world.Below(8));
  const Shape shape = kind >= Collective::kReduce
                          ? world.Unsigneds(1 + world.Below(world.area_size() / 5))
                          : world.AnyShape(world.size());
  const int root = world.AnyRank();
  const int form = world.Below(3);
  std::vector<Place> in;
  std::vector<Place> out;
  for (int rank = 0; rank < world.size(); ++rank) {
    const auto input = world.Take(rank, Area::kIn, shape);
    const auto output = world.Take(rank, Area::kOut, shape);
    if (!input || !output) return;
    in.push_back(*input);
    out.push_back(*output);
  }
  Model(world, kind, root, shape, in, out);
  std::vector<MPI_Request> requests{MPI_REQUEST_NULL};
  const auto run = [&](auto blocking, auto nonblocking, auto persistent, auto... arguments) {
    if (form == 0) blocking(arguments..., MPI_COMM_WORLD);
    if (form == 1) nonblocking(arguments..., MPI_COMM_WORLD, requests.data());
    if (form == 2) persistent(arguments..., MPI_COMM_WORLD, MPI_INFO_NULL, requests.data());
    if (form == 2) MPI_Start(requests.data());
  };
  void* from = world.Address(in[world.rank()], shape);
  void* to = world.Address(out[world.rank()], shape);
  const int count = shape.count;
  MPI_Datatype type = shape.type;
  if (kind == Collective::kBcast) run(MPI_Bcast, MPI_Ibcast, MPI_Bcast_init, to, count, type, root);
  if (kind == Collective::kGather)
    run(MPI_Gather, MPI_Igather, MPI_Gather_init, from, count, type, to, count, type, root);
  if (kind == Collective::kScatter)
    run(MPI_Scatter, MPI_Iscatter, MPI_Scatter_init, from, count, type, to, count, type, root);
  if (kind == Collective::kAllgather)
    run(MPI_Allgather, MPI_Iallgather, MPI_Allgather_init, from, count, type, to, count, type);
  if (kind == Collective::kAlltoall)
    run(MPI_Alltoall, MPI_Ialltoall, MPI_Alltoall_init, from, count, type, to, count, type);
  if (kind == Collective::kReduce)
    run(MPI_Reduce, MPI_Ireduce, MPI_Reduce_init, from, to, count, type, MPI_SUM, root);
  if (kind == Collective::kAllreduce)
    run(MPI_Allreduce, MPI_Iallreduce, MPI_Allreduce_init, from, to, count, type, MPI_SUM);
  if (kind == Collective::kScan)
    run(MPI_Scan, MPI_Iscan, MPI_Scan_init, from, to, count, type, MPI_SUM);
  Complete(world.Below(4), requests);
}

void RunEpoch(World& world, MPI_Win window) {
  const int mode = world.Below(4);
  const int lock = world.Below(2) == 0 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE;
  const int flush = world.Below(3);
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Win_get_group(window, &all);
  if (mode == 0) MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
  if (mode == 1) MPI_Win_post(all, 0, window);
  if (mode == 1) MPI_Win_start(all, 0, window);
  if (mode >= 2) MPI_Barrier(MPI_COMM_WORLD);
  if (mode == 3) MPI_Win_lock_all(0, window);
  TouchWindow(world);
  Access(world, window, mode >= 2, [&](int target, bool begins) {
    if (mode == 2) begins ? MPI_Win_lock(lock, target, 0, window) : MPI_Win_unlock(target, window);
    if (mode == 3 && !begins && flush != 0)
      (flush == 1 ? MPI_Win_flush : MPI_Win_flush_local)(target, window);
  });
  TouchWindow(world);
  if (mode == 0) MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  if (mode == 1) MPI_Win_complete(window);
  if (mode == 1) MPI_Win_wait(window);
  if (mode == 3) MPI_Win_unlock_all(window);
  if (mode >= 2) MPI_Barrier(MPI_COMM_WORLD);
  MPI_Group_free(&all);
}

}  // namespace limpid::test
