#include "mpi/datatype/layout_description.h"

#include <unordered_map>

#include "btl/wire.h"

namespace limpid::mpi {
namespace {

// A description is a list of layouts, children first. Each is a Count, then that many runs.
struct WireRun {
  Count offset;
  Count count;
  Count stride;
  Count content;  // A size in bytes if positive; otherwise minus the index of an earlier layout.
};

class Describer {
 public:
  Count Add(const Layout& layout) {
    if (const auto known = indices_.find(&layout); known != indices_.end()) return known->second;
    std::vector<WireRun> runs;
    for (const Layout::Run& run : layout.runs()) {
      const Count content = run.child == nullptr ? run.size : -Add(*run.child);
      runs.push_back({run.offset, run.count, run.stride, content});
    }
    Write(BytesOf(static_cast<Count>(runs.size())));
    Write(std::as_bytes(std::span(runs)));
    const auto index = static_cast<Count>(indices_.size());
    return indices_[&layout] = index;
  }

  std::vector<std::byte> Take() { return std::move(description_); }

 private:
  void Write(ConstBytes bytes) {
    description_.resize(description_.size() + bytes.size());
    CopyBytes(description_.data() + description_.size() - bytes.size(), bytes);
  }

  std::unordered_map<const Layout*, Count> indices_;
  std::vector<std::byte> description_;
};

}  // namespace

std::vector<std::byte> Describe(const Layout& layout) {
  Describer describer;
  describer.Add(layout);
  return describer.Take();
}

std::shared_ptr<const Layout> ReadLayout(ConstBytes description) {
  btl::Reader reader(description);
  std::vector<std::shared_ptr<const Layout>> layouts;
  do {
    auto layout = std::make_shared<Layout>();
    for (auto runs = reader.Read<Count>(); runs > 0; --runs) {
      const auto run = reader.Read<WireRun>();
      if (run.count < 0 || run.content <= -static_cast<Count>(layouts.size())) {
        Fail("a datatype description has a negative count or an unknown child");
      }
      if (run.content > 0) {
        layout->AppendBytes(run.offset, run.count, run.stride, run.content);
      } else {
        layout->Append(run.offset, run.count, run.stride, layouts[-run.content]);
      }
    }
    layouts.push_back(std::move(layout));
  } while (!reader.empty());
  return layouts.back();
}

}  // namespace limpid::mpi
