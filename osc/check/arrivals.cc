#include "osc/check/arrivals.h"

namespace limpid::osc {

Arrivals::Guarded::Guarded(Bytes its_range, uint32_t its_epoch, const std::string& name)
    : range(its_range), epoch(its_epoch), description(range, name) {
  if (!memchecker::IsDefined(range)) {
    shadow = ByteArray(range.size());
    memchecker::ReadShadow(range, shadow.data());
  }
  memchecker::MarkNoAccess(range);
}

Arrivals::Guarded::~Guarded() {
  if (shadow.size() == 0) {
    memchecker::MarkDefined(range);
  } else {
    memchecker::WriteShadow(range, shadow.data());
  }
}

void Arrivals::Guard(Bytes range, uint32_t epoch, const std::string& name) {
  constexpr size_t kMaxGuarded = 1 << 16;
  if (guarded_.size() < kMaxGuarded && memchecker::IsAddressable(range)) {
    guarded_.try_emplace(AddressOf(range.data()), range, epoch, name);
  }
}

void Arrivals::Release(ConstBytes range) {
  const Address start = AddressOf(range.data());
  auto first = guarded_.lower_bound(start);
  if (first != guarded_.begin() &&
      std::prev(first)->first + std::prev(first)->second.range.size() > start)
    --first;
  guarded_.erase(first, guarded_.lower_bound(start + range.size()));
}

void Arrivals::Forget() {
  for (auto& [start, guarded] : guarded_) guarded.range = {};
  guarded_.clear();
}

void Arrivals::ReleaseUpTo(uint32_t epoch) {
  std::erase_if(guarded_, [&](const auto& entry) { return entry.second.epoch <= epoch; });
}

}  // namespace limpid::osc
