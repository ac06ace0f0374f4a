// The life of an Outbox's fragment before it is sent, for traces and for Valgrind.

#include "btl/debug/instruments.h"
#include "osc/frag/decoding.h"
#include "osc/frag/outbox.h"

namespace limpid::osc {

void Outbox::BeginLife() {
  btl::Recorder& recorder = btl::Instruments::Get().recorder;
  *life_ = recorder.Begin(false, channel_.peer, btl::tags::kRecords, records_.bytes().size());
  AddWindow(channel_.header, life_->headers);
  recorder.Note(*life_, TraceEvent::Stage::kAllocated);
  if (memchecker::Tracking()) records_.SetHistory(*life_);
}

void Outbox::NotePacked(const wire::Access& piece, const Annotation& annotation) {
  life_->size = static_cast<uint32_t>(sizeof(wire::Header) + used_);
  life_->headers.Clear();
  AddWindow(channel_.header, life_->headers);
  osc::AddAccess(piece, annotation, life_->headers);
  btl::Instruments::Get().recorder.Note(*life_, TraceEvent::Stage::kPacked);
}

}  // namespace limpid::osc
