// An operation must not write a byte twice: neither a receive's datatype nor a collective's blocks
// may overlap.

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "diag/debug/reporter.h"
#include "mpi/datatype/buffer.h"
#include "mpi/events/calls.h"
#include "mpi/events/collectives.h"

namespace limpid::check {
namespace {

using namespace mpi;

struct Piece {
  Address start;
  Address end;
};

std::optional<Address> FirstShared(std::vector<Piece>& pieces) {
  std::ranges::sort(pieces, {}, &Piece::start);
  const auto shared = std::ranges::adjacent_find(
      pieces, [](const Piece& first, const Piece& next) { return next.start < first.end; });
  return shared == pieces.end() ? std::nullopt : std::optional(std::next(shared)->start);
}

std::optional<Address> FindSharedByte(std::span<const ConstBuffer> buffers) {
  constexpr size_t kMostPieces = 1 << 22;
  std::vector<Piece> pieces;
  for (const ConstBuffer& buffer : buffers) {
    buffer.ForEachRange(0, buffer.size(), [&](Bytes range) {
      if (pieces.size() < kMostPieces)
        pieces.push_back({AddressOf(range.data()), AddressOf(range.data()) + range.size()});
    });
  }
  if (pieces.size() == kMostPieces)
    NoteUnchecked(Cat("overlaps in a receive past ", kMostPieces, " pieces"), CurrentStack());
  return FirstShared(pieces);
}

// Then nothing overlaps, and the pieces need not be listed.
bool KeepsRunsApart(const Layout& layout) {
  Count reached = INT64_MIN;
  for (const Layout::Run& run : layout.runs()) {
    const Bounds one = run.child != nullptr ? run.child->bounds() : Bounds{0, run.size};
    const Bounds all = one.Repeated(run.offset, run.count, run.stride);
    if (all.low < reached || (run.count > 1 && std::abs(run.stride) < one.length()) ||
        (run.child != nullptr && !KeepsRunsApart(*run.child)))
      return false;
    reached = all.high;
  }
  return true;
}

struct Apart {
  Count copies = 0;  // So many of a datatype are known not to overlap.
};

void OnOutput(const ConstBuffer& buffer) {
  if (buffer.is_contiguous()) return;
  Datatype& type = buffer.type();
  // Copies that are further apart than one is long cannot meet.
  const Count step = std::abs(type.extent());
  const Count copies =
      std::min(buffer.count(), step == 0 ? 2 : (type.true_bounds().length() - 1) / step + 1);
  Count& known = type.annex->Get<Apart>().copies;
  if (copies <= known) return;
  const ConstBuffer sample(buffer.address(), copies, type);
  const std::optional<Address> shared =
      copies == 1 && KeepsRunsApart(type.layout()) ? std::nullopt : FindSharedByte({&sample, 1});
  if (!shared) {
    known = copies;
    return;
  }
  Report({Kind::kReceiveOverlap,
          Cat("the datatype with which ", current_call.function, " receives has byte ",
              static_cast<int64_t>(*shared - buffer.address()), " twice"),
          {{"called", Here()}}});
}

void OnBlocks(std::span<const ConstBuffer> blocks) {
  std::vector<Piece> spans;
  Address lowest = UINTPTR_MAX;
  for (const ConstBuffer& block : blocks) {
    const Address start = AddressOf(block.Span().data());
    spans.push_back({start, start + block.Span().size()});
    lowest = std::min(lowest, start);
  }
  if (!FirstShared(spans)) return;
  if (const std::optional<Address> shared = FindSharedByte(blocks)) {
    Report({Kind::kReceiveOverlap,
            Cat("the receive blocks of ", current_call.function, " overlap, ",
                Plural(static_cast<int64_t>(*shared - lowest), "byte"), " after the first's start"),
            {{"called", Here()}}});
  }
}

[[gnu::constructor]] void Subscribe() {
  events::output_given.Subscribe(OnOutput);
  events::run_has_outputs.Subscribe(OnBlocks);
}

}  // namespace
}  // namespace limpid::check
