#pragma once

#include <cstdint>

namespace limpid::btl {

// Selects the listener that a fragment goes to.
using Tag = uint8_t;

// A fragment with this bit in its tag is handled even if its receiver is outside the library,
// provided that the receiver has started its helper thread.
inline constexpr Tag kUrgent = 0x40;

// Tags from here up to kUrgent are for a transport's own records.
inline constexpr Tag kFirstTransportTag = 0x38;

// Belongs to Endpoint: the record's second half is the shadow of its first.
inline constexpr Tag kShadowFollows = 0x80;

}  // namespace limpid::btl

// Every tag on the wire. The named header or file gives what follows it.
namespace limpid::btl::tags {

// mpi/pml/wire.h
inline constexpr Tag kEager = 1;  // An Envelope, then the data.
inline constexpr Tag kOffer = 2;  // A small synchronous send appends its data.
inline constexpr Tag kClearToSend = 3;
inline constexpr Tag kData = 4;
inline constexpr Tag kDone = 5;
inline constexpr Tag kCancel = 6;    // The id of a send.
inline constexpr Tag kThrottle = 7;  // A uint32_t: whether to send only offers from now on.
inline constexpr Tag kHead = 12;     // Like kData, but the id is that of the send.

// osc/frag/wire.h
inline constexpr Tag kRecords = kUrgent | 1;
inline constexpr Tag kReply = 8;     // Then the old contents; nothing after a kRejected.
inline constexpr Tag kRejected = 9;  // An access was outside the window.
inline constexpr Tag kGranted = 10;
inline constexpr Tag kTargetNote = 11;  // Debug build: goes with the next reply or grant.

// check/peer_stacks.cc, check/collective_calls.cc and check/rma/relay.cc
inline constexpr Tag kStack = 16;
inline constexpr Tag kCollectiveCall = 17;
inline constexpr Tag kRelayedNote = kUrgent | 18;
inline constexpr Tag kRelayAnswer = 18;

// mpi/io/shared_pointer.cc and mpi/dynamic/ports.cc
inline constexpr Tag kPointerQuestion = kUrgent | 20;
inline constexpr Tag kPointerAnswer = 20;
inline constexpr Tag kPort = 21;

// btl/tcp/socket_transport.cc
inline constexpr Tag kHello = kFirstTransportTag;
// The sender has finalized, so its end is no failure, unless another record follows.
inline constexpr Tag kLeave = kFirstTransportTag + 1;
// The last record on a connection that the sender gives up, and the first on the other.
inline constexpr Tag kMoveOut = kFirstTransportTag + 6;
inline constexpr Tag kMoveIn = kFirstTransportTag + 7;

// btl/verbs/. Credits go on a queue pair, and the others, its handshake, by socket.
inline constexpr Tag kCredits = kFirstTransportTag;
inline constexpr Tag kInvite = kFirstTransportTag + 2;  // A QueueAddress.
inline constexpr Tag kReady = kFirstTransportTag + 3;   // The sender's queue pair can receive.
inline constexpr Tag kSwitch = kFirstTransportTag + 4;
inline constexpr Tag kDecline = kFirstTransportTag + 5;

}  // namespace limpid::btl::tags
