#include "check/rma/window_guards.h"

namespace limpid::check::rma {

WindowGuards::Guarded::Guarded(Bytes its_range, uint32_t its_epoch,
                               memchecker::Description its_description)
    : range(its_range), epoch(its_epoch), description(std::move(its_description)) {
  if (!memchecker::IsDefined(range)) copy = ByteArray(ConstBytes(range));
  memchecker::MarkNoAccess(range);
}

WindowGuards::Guarded::~Guarded() {
  memchecker::MarkDefined(range);
  if (copy.size() == 0 || range.empty()) return;
  // Copying back restores definedness and its origins, but must not undo a store.
  const ByteArray before(range.size());
  memchecker::Peek(copy.bytes(), before.data());
  if (std::memcmp(before.data(), range.data(), range.size()) == 0)
    CopyBytes(range.data(), copy.bytes());
}

void WindowGuards::Guard(Bytes range, uint32_t epoch, memchecker::Description description) {
  if (memchecker::IsAddressable(range))
    guarded_.try_emplace(AddressOf(range.data()), range, epoch, std::move(description));
}

void WindowGuards::Release(ConstBytes range) {
  const Address start = AddressOf(range.data());
  auto first = guarded_.lower_bound(start);
  if (first != guarded_.begin() &&
      std::prev(first)->first + std::prev(first)->second.range.size() > start)
    --first;
  guarded_.erase(first, guarded_.lower_bound(start + range.size()));
}

void WindowGuards::Forget() {
  for (auto& [start, guarded] : guarded_) guarded.range = {};
  guarded_.clear();
}

void WindowGuards::ReleaseUpTo(uint32_t epoch) {
  std::erase_if(guarded_, [&](const auto& entry) { return entry.second.epoch <= epoch; });
}

}  // namespace limpid::check::rma
