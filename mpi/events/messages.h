#pragma once

#include "base/event.h"

namespace limpid::mpi {
class Communicator;
class ConstBuffer;
class Error;
class Object;
}  // namespace limpid::mpi

namespace limpid::mpi::pml {
struct Envelope;
struct Offer;
struct Receive;
struct Send;
}  // namespace limpid::mpi::pml

// Messages of the user's, partitions, and the signals of post, start, complete and wait. Listeners
// keep their state in a transfer's label.
namespace limpid::mpi::events {

// The buffer has the user's datatype, or is empty if the message is not a whole one of the user's.
inline constinit Event<pml::Send&, const ConstBuffer&> sending;
// The user learns of its end. The first is not for a buffered send.
inline constinit Event<const pml::Send&> send_ended;
inline constinit Event<const pml::Send&> synchronous_send_ended;

// A receive or a probe of the user's, before it looks at any message.
struct Search {
  pml::Receive* receive;  // Null for a probe.
  const Communicator& comm;
  const pml::Envelope& wanted;
  bool is_test;
  int source;  // A listener may narrow MPI_ANY_SOURCE.
};
inline constinit Event<Search&> seeking_message;

inline constinit Event<pml::Receive&> receive_posting;
// It has been matched or cancelled.
inline constinit Event<const pml::Receive&> receive_unposted;
// The user has freed its request, and has not learned of its end.
inline constinit Event<pml::Receive&> receive_abandoned;
inline constinit Event<const pml::Offer&> message_probed;

// The user learns of a message.
struct Delivery {
  const pml::Receive& transfer;
  const ConstBuffer& buffer;  // As for `sending`.
  bool has_undefined;
};
inline constinit Event<const Delivery&> message_delivered;
inline constinit Event<const pml::Receive&, Error&> message_truncated;

// A partitioned receive, with the transfer that matched it to its send, and all its buffer.
inline constinit Event<const Object&, const pml::Receive&, const ConstBuffer&> partitions_delivered;

}  // namespace limpid::mpi::events
