#include "mpi/p2p/partitioned.h"

#include "mpi/api/arguments.h"
#include "mpi/api/point_to_point.h"
#include "mpi/runtime/runtime.h"

namespace limpid::api {

using namespace mpi;

namespace {

template <class Side>
MPI_Request Prepare(const BufferArgument& buf, int partitions, int peer, int tag,
                    Communicator& comm) {
  const Buffer all = buf.CheckTimes(peer == MPI_PROC_NULL ? 0 : partitions);
  if (all.type().laid_out)
    RaiseArgument(MPI_ERR_BUFFER, "buf",
                  "is an array section with gaps, which cannot be partitioned");
  return Publish<Request>(
      *Make<Side>(PartitionedRequest::Arguments{all, partitions, peer, tag}, comm));
}

PartitionedSend& SendOf(MPI_Request request) {
  return arg::RequestOfKind<PartitionedSend>(request, "MPI_Psend_init");
}

}  // namespace

void Psend_init(const BufferArgument& buf, int partitions, int dest, int tag, Communicator& comm,
                const Info& /*info*/, MPI_Request& request) {
  request = Prepare<PartitionedSend>(buf, partitions, dest, tag, comm);
}

void Precv_init(const BufferArgument& buf, int partitions, int source, int tag, Communicator& comm,
                const Info& /*info*/, MPI_Request& request) {
  request = Prepare<PartitionedReceive>(buf, partitions, source, tag, comm);
}

void Pready(int partition, MPI_Request request) { SendOf(request).MarkReady(partition); }

void Pready_range(int partition_low, int partition_high, MPI_Request request) {
  PartitionedSend& send = SendOf(request);
  for (int partition = partition_low; partition <= partition_high; ++partition)
    send.MarkReady(partition);
}

void Pready_list(std::span<const int> partitions, MPI_Request request) {
  PartitionedSend& send = SendOf(request);
  for (const int partition : partitions) send.MarkReady(partition);
}

void Parrived(MPI_Request request, int partition, int& flag) {
  flag = 1;
  if (request == MPI_REQUEST_NULL) return;
  runtime().progress.PollPolitely();
  auto& receive = arg::RequestOfKind<PartitionedReceive>(request, "MPI_Precv_init");
  if (receive.is_active()) flag = receive.DeliverIfArrived(partition);
}

}  // namespace limpid::api
