#include "mpi/pml/decoding.h"

#include "btl/debug/recorder.h"
#include "mpi/pml/wire.h"

namespace limpid::mpi::pml {
namespace {

using Headers = btl::Recorder::Headers;

void AddEnvelope(const Envelope& envelope, Headers& headers) {
  constexpr Context kShown = 100'000;  // Enough to tell the communicators of a trace apart.
  headers.Add(" context=", static_cast<int64_t>(envelope.context / kContextsEach % kShown));
  IsPointToPoint(envelope.context) ? headers.Add(" tag=", envelope.tag)
                                   : headers.Add(" step=", envelope.tag);
}

void Decode(btl::Tag tag, btl::Reader& reader, Headers& headers) {
  if (tag == btl::tags::kEager) {
    AddEnvelope(reader.Read<Envelope>(), headers);
    return;
  }
  if (tag == btl::tags::kData)
    headers.Add(" receive=", static_cast<int64_t>(reader.Read<wire::Data>().id));
  if (tag == btl::tags::kHead)
    headers.Add(" send=", static_cast<int64_t>(reader.Read<wire::Data>().id));
  if (tag == btl::tags::kCancel) headers.Add(" send=", reader.Read<uint32_t>());
  if (tag == btl::tags::kThrottle) headers.Add(" on=", reader.Read<uint32_t>());
  if (tag == btl::tags::kOffer) {
    const auto offer = reader.Read<wire::Offer>();
    AddEnvelope(offer.envelope, headers);
    headers.Add(" bytes=", offer.size);
    headers.Add(" send=", offer.send_id);
  }
  if (tag == btl::tags::kClearToSend) {
    const auto clear = reader.Read<wire::ClearToSend>();
    headers.Add(" send=", clear.send_id);
    headers.Add(" receive=", clear.receive_id);
    headers.Add(" bytes=", clear.size);
  }
  if (tag == btl::tags::kDone) {
    const auto done = reader.Read<wire::Done>();
    headers.Add(" send=", done.send_id);
    if (done.was_cancelled != 0) headers.Add(" cancelled=yes");
  }
}

}  // namespace

void NameFragments() {
  btl::Recorder::Name({{btl::tags::kEager, "pml.eager"},
                       {btl::tags::kOffer, "pml.offer"},
                       {btl::tags::kClearToSend, "pml.clear"},
                       {btl::tags::kData, "pml.data"},
                       {btl::tags::kHead, "pml.head"},
                       {btl::tags::kDone, "pml.done"},
                       {btl::tags::kCancel, "pml.cancel"},
                       {btl::tags::kThrottle, "pml.throttle"}},
                      Decode);
}

}  // namespace limpid::mpi::pml
