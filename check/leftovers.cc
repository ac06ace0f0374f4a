// When the library comes to rest, all messages must be received, all requests complete, and all
// handles freed.

#include "check/label.h"
#include "check/peer_stacks.h"
#include "mpi/coll/op.h"
#include "mpi/dynamic/spawn.h"
#include "mpi/io/file.h"
#include "mpi/p2p/operations.h"
#include "mpi/p2p/request.h"
#include "osc/window.h"

namespace limpid::check {
namespace {

using namespace mpi;

void ReportUnfreed(const HandleTable& table, const Object& object) {
  Report({Kind::kUnfreedHandle,
          Cat("a ", table.kind().noun, " was never freed"),
          {{"created", SiteOf(*object.event_mark)}}});
}

void ReportUnreceived(const pml::Message& message) {
  const pml::Offer& offer = message.offer;
  if (!pml::IsPointToPoint(offer.envelope.context)) return;
  const Facts facts = FactsOf(offer.label);
  Report({Kind::kUnreceivedMessage,
          "a message was never received",
          {{"sent", SiteOfPeer(offer.peer, facts.stack),
            Cat("tag ", offer.envelope.tag, ", ", facts.signature.Describe())},
           {"noticed", Here()}}});
}

void ReportRequest(const Request& request) {
  if (request.is_active()) {
    Report({Kind::kPendingRequest,
            "a request was never completed",
            {{"posted", SiteOf(*request.event_mark)}, {"noticed", Here()}}});
  } else {
    ReportUnfreed(Request::handles, request);
  }
}

void ReportLeftovers() {
  while (runtime().network.Poll() != 0) {
  }
  runtime().receiver.matcher().ForEachMessage(&ReportUnreceived);
  for (const Object* object : MatchedMessage::handles.Published())
    ReportUnreceived(*static_cast<const MatchedMessage*>(object)->message);
  for (const Object* object : Request::handles.Published())
    ReportRequest(*static_cast<const Request*>(object));
  for (const Object* object : Datatype::handles.Published()) {
    if (!static_cast<const Datatype*>(object)->is_elementary())
      ReportUnfreed(Datatype::handles, *object);
  }
  for (const HandleTable* table : {&Communicator::handles, &Group::handles, &Op::handles,
                                   &File::handles, &osc::Window::handles}) {
    for (const Object* object : table->Published()) {
      if (object != dynamic::Parent()) ReportUnfreed(*table, *object);
    }
  }
}

[[gnu::constructor]] void Subscribe() { events::library_stopping.Subscribe(ReportLeftovers); }

}  // namespace
}  // namespace limpid::check
