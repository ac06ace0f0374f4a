#include "mpi/datatype/layout_description.h"
#include "tests/fuzz/target.h"

namespace limpid::fuzz {

using mpi::Count;
using mpi::Layout;

std::vector<std::string> Examples() {
  const auto inner = std::make_shared<Layout>();
  inner->AppendBytes(0, 3, 8, 4);
  inner->AppendBytes(30, 1, 0, 2);
  Layout outer;
  outer.Append(64, 4, -16, inner);
  outer.AppendBytes(200, 2, 9, 8);
  outer.Append(300, 1, 0, inner);
  return {TextOf(Describe(*inner)), TextOf(Describe(outer))};
}

void Decode(std::string_view input) {
  const std::shared_ptr<const Layout> layout = mpi::ReadLayout(BytesIn(input));
  const mpi::Bounds bounds = layout->bounds();
  const Count length = std::min<Count>(layout->size(), 1000);
  for (const Count skip : {Count{0}, (layout->size() - length) / 2, layout->size() - length}) {
    Count visited = 0;
    layout->Walk(0, 1, 0, skip, length, [&](const mpi::Blocks& blocks) {
      visited += blocks.count * blocks.size;
      for (const Count index : {Count{0}, blocks.count - 1}) {
        const auto start = static_cast<Count>(blocks.At(index));
        Require(start >= bounds.low && start <= bounds.high - blocks.size,
                "a walk stays inside the bounds");
      }
    });
    Require(visited == length, "a walk visits what it is asked for");
  }
  const std::shared_ptr<const Layout> copy = mpi::ReadLayout(Describe(*layout));
  Require(copy->size() == layout->size() && copy->bounds().length() == bounds.length(),
          "a layout survives its description");
}

}  // namespace limpid::fuzz
