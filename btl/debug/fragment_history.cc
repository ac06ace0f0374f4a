// What a FragmentPool tells Memcheck. Each block has a History before its red zone.

#include <optional>

#include "btl/fragment_pool.h"
#include "diag/debug/reporter.h"
#include "diag/trace_event.h"
#include "memchecker/pool_marks.h"
#include "memchecker/shadow.h"

namespace limpid::btl {
namespace {

// For this long a released block is not used again, so that a late access is seen.
constexpr size_t kQuarantine = 16;

struct History {
  static History& Of(std::byte* block) {
    return *reinterpret_cast<History*>(block - FragmentPool::kPrefix);
  }

  const ShortText<250>& Text() {
    if (!text.view().empty()) return text;
    text.Add("fragment that was allocated in ");
    text.Add(function);
    text.Add(",");
    return text;
  }

  // Valgrind names a block only for the addresses inside it, and ends with "of size N".
  void Describe() {
    ShortText<250> name = Text();
    name.Add(" with a red zone,");
    description.emplace(Bytes(block.data(), block.size() + memchecker::kRedZone), name.c_str());
  }

  Bytes block;
  bool is_allocated = false;
  const char* function = "";
  StackId allocated_in = 0;
  ShortText<250> text;
  std::optional<memchecker::Description> description;
};
static_assert(sizeof(History) + memchecker::kRedZone <= FragmentPool::kPrefix);

}  // namespace

void Fragment::SetHistory(const TraceEvent& life) const {
  History& history = History::Of(data());
  using namespace std::literals;
  history.text = {};
  const auto add = [&](auto... parts)
                       __attribute__((always_inline)) { (history.text.Add(parts), ...); };
  add("fragment #"sv, life.fragment, " ("sv, life.kind.view());
  if (const auto headers = life.headers.Spelled(); !headers.view().empty())
    add(" "sv, headers.view());
  add(", "sv, static_cast<int64_t>(bytes_.size()), " bytes)"sv);
  if (life.is_incoming) {
    add(" from rank "sv, int64_t{life.peer}, ", received in "sv, life.call.view(),
        " and released when its callback returns,"sv);
  } else {
    add(" for rank "sv, int64_t{life.peer}, ", allocated in "sv, life.call.view(), ","sv);
  }
  history.Describe();
}

void FragmentPool::MarkNew(Bytes block) {
  memchecker::MarkNoAccess(
      {block.data() - memchecker::kRedZone, block.size() + 2 * memchecker::kRedZone});
  new (&History::Of(block.data())) History;
  all_blocks_->push_back(block.data());
}

void FragmentPool::MarkAllocated(Bytes block) {
  History& history = History::Of(block.data());
  history.block = block;
  history.is_allocated = true;
  history.function = current_call.function;
  history.allocated_in = CurrentStack();
  history.text = {};
  memchecker::BlockAllocated(this, block);
}

Bytes FragmentPool::MarkReleased(Bytes block) {
  History& history = History::Of(block.data());
  const bool was_allocated = std::exchange(history.is_allocated, false);
  if (!was_allocated) history.Describe();
  memchecker::BlockReleased(this, block.data());
  if (!was_allocated) return {};
  quarantine_->push_back(block);
  if (quarantine_->size() <= kQuarantine) return {};
  const Bytes oldest = quarantine_->front();
  quarantine_->erase(quarantine_->begin());
  History::Of(oldest.data()).description.reset();
  return oldest;
}

void FragmentPool::ReportLeaks() {
  for (std::byte* block : *all_blocks_) {
    History& history = History::Of(block);
    if (history.is_allocated) {
      Report({Kind::kFragmentLeak,
              Cat("a ", history.Text().view(), " of size ", history.block.size(),
                  " was never released"),
              {{"allocated", SiteOf(history.allocated_in)}}});
    }
    history.~History();
  }
}

}  // namespace limpid::btl
