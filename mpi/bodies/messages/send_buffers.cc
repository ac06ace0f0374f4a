#include "mpi/api/arguments.h"
#include "mpi/api/point_to_point.h"
#include "mpi/api/sessions.h"
#include "mpi/p2p/compound_requests.h"
#include "mpi/runtime/runtime.h"

namespace limpid::api {

using namespace mpi;

namespace {

void Attach(Ref<SendBuffer>& place, void* buffer, Count size) {
  if (buffer == MPI_BUFFER_AUTOMATIC) {
    size = 0;
  } else if (arg::NotNegative(size, "size", MPI_ERR_ARG) != 0 && buffer == nullptr) {
    RaiseArgument(MPI_ERR_BUFFER, "buffer", "is a null pointer");
  }
  if (place) Raise(MPI_ERR_BUFFER, "a buffer is attached already");
  if (memchecker::Tracking()) memchecker::RequireAddressable(BytesAt(AddressOf(buffer), size));
  place = Make<SendBuffer>(buffer, size);
}

void Flush(const Ref<SendBuffer>& buffer) {
  if (!buffer) return;
  const FlushRequest flush(*buffer);
  WaitUntil([&] { return flush.IsDone(); }, [&](WaitState& state) { flush.DescribeWait(state); });
}

MPI_Request StartFlush(const Ref<SendBuffer>& buffer) {
  return buffer ? Publish<Request>(*Make<FlushRequest>(*buffer)) : Request::Finished();
}

void Detach(Ref<SendBuffer>& place, void*& address, IntegerOut size) {
  Flush(place);
  const Ref<SendBuffer> buffer = std::exchange(place, {});
  address = buffer ? buffer->address : nullptr;
  size.Set(buffer ? buffer->size : 0);
}

}  // namespace

void Buffer_attach(void* buffer, Count size) { Attach(SendBuffer::OfProcess(), buffer, size); }

void Buffer_detach(void*& buffer_addr, IntegerOut size) {
  Detach(SendBuffer::OfProcess(), buffer_addr, size);
}

void Buffer_flush() { Flush(SendBuffer::OfProcess()); }

void Buffer_iflush(MPI_Request& request) { request = StartFlush(SendBuffer::OfProcess()); }

void Comm_attach_buffer(Communicator& comm, void* buffer, Count size) {
  Attach(comm.send_buffer, buffer, size);
}

void Comm_detach_buffer(Communicator& comm, void*& buffer_addr, IntegerOut size) {
  Detach(comm.send_buffer, buffer_addr, size);
}

void Comm_flush_buffer(Communicator& comm) { Flush(comm.send_buffer); }

void Comm_iflush_buffer(Communicator& comm, MPI_Request& request) {
  request = StartFlush(comm.send_buffer);
}

void Session_attach_buffer(Session& session, void* buffer, Count size) {
  Attach(session.send_buffer, buffer, size);
}

void Session_detach_buffer(Session& session, void*& buffer_addr, IntegerOut size) {
  Detach(session.send_buffer, buffer_addr, size);
}

void Session_flush_buffer(Session& session) { Flush(session.send_buffer); }

void Session_iflush_buffer(Session& session, MPI_Request& request) {
  request = StartFlush(session.send_buffer);
}

}  // namespace limpid::api
