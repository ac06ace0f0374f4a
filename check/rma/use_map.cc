#include "check/rma/use_map.h"

#include <algorithm>

#include "check/rma/mosaic.h"

namespace limpid::check::rma {

using mpi::Blocks;
using mpi::Count;

UseMap::UseMap() = default;
UseMap::~UseMap() = default;

size_t UseMap::Page::memory() const {
  constexpr size_t kOfNodeAndValue = 128;
  return kOfNodeAndValue + (mosaic ? mosaic->memory() : 0);
}

void UseMap::Update(const Blocks& blocks, Change change) {
  for (Count done = 0; done < blocks.count;) {
    const Address start = blocks.At(done);
    const auto room = static_cast<Count>(Mosaic::kSize - start % Mosaic::kSize);
    if (blocks.size <= room) {
      const Blocks some =
          blocks.Part(done, blocks.count == 1 ? 1 : (room - blocks.size) / blocks.stride + 1);
      UpdateInPage(some, change);
      done += some.count;
      continue;
    }
    for (Address next = start, end = start + blocks.size, stop = 0; next != end; next = stop) {
      stop = std::min(end, RoundUp(next + 1, Mosaic::kSize));
      UpdateInPage(Blocks::Of(BytesAt(next, stop - next)), change);
    }
    ++done;
  }
}

UseMap::Pages::iterator UseMap::PageAt(Address start) {
  if (latest_ != pages_.end() && latest_->first == start) return latest_;
  bool is_new = false;
  std::tie(latest_, is_new) = pages_.try_emplace(start);
  if (is_new) memory_ += latest_->second.memory();
  return latest_;
}

void UseMap::UpdateInPage(const Blocks& blocks, Change change) {
  const auto entry = PageAt(blocks.address - blocks.address % Mosaic::kSize);
  Page& page = entry->second;
  memory_ -= page.memory();
  if (blocks.size != Mosaic::kSize) {
    if (!page.mosaic) page.mosaic = std::make_unique<Mosaic>(std::exchange(page.whole, {}));
    page.mosaic->Paint(blocks, change);
  } else if (page.mosaic) {
    page.mosaic->PaintAll(entry->first, change);
  } else {
    page.whole = change(page.whole.get(), entry->first);
  }
  Settle(entry);
}

void UseMap::Settle(Pages::iterator entry) {
  Page& page = entry->second;
  if (page.mosaic && page.mosaic->is_plain()) page = {Value(page.mosaic->At(0)), nullptr};
  if (page.whole || page.mosaic) {
    memory_ += page.memory();
    return;
  }
  latest_ = pages_.end();
  pages_.erase(entry);
}

const Uses* UseMap::At(Address byte) const {
  const auto entry = pages_.find(byte - byte % Mosaic::kSize);
  if (entry == pages_.end()) return nullptr;
  const auto& [whole, mosaic] = entry->second;
  return mosaic ? mosaic->At(byte % Mosaic::kSize) : whole.get();
}

void UseMap::ForEachRun(Address start, Address end, Filter filter,
                        FunctionRef<void(const Uses&, Address, Address)> visit) const {
  const Uses* uses = nullptr;
  Address run_start = 0;
  Address run_end = 0;
  const auto add = [&](const Uses* next, Address from, Address to) {
    if (next != uses || from != run_end) {
      if (uses != nullptr && filter(*uses)) visit(*uses, run_start, run_end);
      uses = next;
      run_start = from;
    }
    run_end = to;
  };
  for (auto entry = pages_.lower_bound(start - start % Mosaic::kSize);
       entry != pages_.end() && entry->first < end; ++entry) {
    const auto& [whole, mosaic] = entry->second;
    const Address from = std::max(start, entry->first);
    const Address to = std::min(end, entry->first + Mosaic::kSize);
    if (!mosaic) {
      add(whole.get(), from, to);
    } else if (to - from < mosaic->colours() || mosaic->HasAny(filter)) {
      for (Address byte = from; byte < to; ++byte)
        add(mosaic->At(byte % Mosaic::kSize), byte, byte + 1);
    }
  }
  add(nullptr, 0, 0);
}

void UseMap::Erase(Address start, Address end) {
  for (auto entry = pages_.lower_bound(start - start % Mosaic::kSize);
       entry != pages_.end() && entry->first < end && start != end;) {
    const Address page = entry++->first;
    const Address from = std::max(start, page);
    UpdateInPage(Blocks::Of(BytesAt(from, std::min(end, page + Mosaic::kSize) - from)),
                 [](const Uses*, Address) { return Value(); });
  }
}

void UseMap::KeepOnly(Filter filter) {
  for (auto entry = pages_.begin(); entry != pages_.end();) {
    UpdateInPage(Blocks::Of(BytesAt(entry++->first, Mosaic::kSize)), [&](const Uses* old, Address) {
      return Value(old != nullptr && filter(*old) ? old : nullptr);
    });
  }
}

}  // namespace limpid::check::rma
