#include "mpi/bodies/environment/leftovers.h"

#include "memchecker/reporting.h"
#include "mpi/coll/op.h"
#include "mpi/dynamic/spawn.h"
#include "mpi/p2p/operations.h"
#include "mpi/p2p/request.h"
#include "mpi/runtime/runtime.h"

namespace limpid::api {

using namespace mpi;

namespace {

void ReportUnreceived(const pml::Message& message) {
  const pml::Offer& offer = message.offer;
  if (!pml::IsPointToPoint(offer.envelope.context)) return;
  memchecker::Report(
      {"unreceived-message",
       "a message was never received",
       {{"sent", check::Checker::Get().sites.Lookup(offer.peer, offer.label->facts.site),
         Cat("tag ", offer.envelope.tag, ", ", offer.label->facts.signature.Describe())},
        {"noticed", memchecker::Here()}},
       "Receive every message before MPI_Finalize; check its tag and communicator."});
}

void ReportRequest(const Request& request) {
  if (!request.is_active()) {
    ReportUnfreed(Request::handles, request);
    return;
  }
  memchecker::Report(
      {"pending-request",
       "a request was never completed",
       {{"posted", memchecker::SiteOf(request.created())}, {"noticed", memchecker::Here()}},
       "Complete every request with a call of the Wait or Test family before MPI_Finalize."});
}

}  // namespace

void ReportLeftovers() {
  while (runtime().network.Poll() != 0) {
  }
  runtime().receiver.matcher().ForEachMessage(&ReportUnreceived);
  for (const Object* object : MatchedMessage::handles.Published()) {
    ReportUnreceived(*static_cast<const MatchedMessage*>(object)->message);
  }
  for (const Object* object : Request::handles.Published())
    ReportRequest(*static_cast<const Request*>(object));
  for (const Object* object : Datatype::handles.Published()) {
    if (!static_cast<const Datatype*>(object)->is_elementary())
      ReportUnfreed(Datatype::handles, *object);
  }
  for (const HandleTable* table : {&Communicator::handles, &Group::handles, &Op::handles}) {
    for (const Object* object : table->Published()) {
      if (object != dynamic::Parent()) ReportUnfreed(*table, *object);
    }
  }
}

}  // namespace limpid::api
