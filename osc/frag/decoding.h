#pragma once

#include "btl/debug/recorder.h"
#include "osc/frag/wire.h"

// The fragment engine's protocol, in words. Debug build only.
namespace limpid::osc {

// Teaches btl::Recorder the protocol's fragments.
void NameFragments();

void AddWindow(const wire::Header& header, btl::Recorder::Headers& headers);
void AddAccess(const wire::Access& access, const Annotation& annotation,
               btl::Recorder::Headers& headers);

}  // namespace limpid::osc
