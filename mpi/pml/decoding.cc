#include "mpi/pml/decoding.h"

#include "btl/debug/recorder.h"
#include "mpi/pml/wire.h"

namespace limpid::mpi::pml {
namespace {

using Headers = btl::Recorder::Headers;

void AddEnvelope(const Envelope& envelope, Headers& headers) {
  constexpr Context kShown = 100'000;  // Enough to tell the communicators of a trace apart.
  headers.AddField("context", static_cast<int64_t>(envelope.context / kContextsEach % kShown));
  headers.AddField(IsPointToPoint(envelope.context) ? "tag" : "step", envelope.tag);
}

void Decode(btl::Tag tag, btl::Reader& reader, Headers& headers) {
  const auto add_id = [&](const char* name, uint64_t id) {
    headers.AddField(name, static_cast<int64_t>(id));
  };
  if (tag == btl::tags::kEager) AddEnvelope(reader.Read<Envelope>(), headers);
  if (tag == btl::tags::kData) add_id("receive", reader.Read<wire::Data>().id);
  if (tag == btl::tags::kHead) add_id("send", reader.Read<wire::Data>().id);
  if (tag == btl::tags::kCancel) add_id("send", reader.Read<uint32_t>());
  if (tag == btl::tags::kThrottle) add_id("on", reader.Read<uint32_t>());
  if (tag == btl::tags::kOffer) {
    const auto offer = reader.Read<wire::Offer>();
    AddEnvelope(offer.envelope, headers);
    headers.AddField("bytes", offer.size);
    add_id("send", offer.send_id);
  }
  if (tag == btl::tags::kClearToSend) {
    const auto clear = reader.Read<wire::ClearToSend>();
    add_id("send", clear.send_id);
    add_id("receive", clear.receive_id);
    headers.AddField("bytes", clear.size);
  }
  if (tag == btl::tags::kDone) {
    const auto done = reader.Read<wire::Done>();
    add_id("send", done.send_id);
    if (done.was_cancelled != 0) headers.AddField("cancelled", "yes");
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
