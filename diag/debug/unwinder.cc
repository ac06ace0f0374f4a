#include "diag/debug/unwinder.h"

#include <link.h>

#include <unordered_map>
#include <vector>

#include "diag/debug/frame_rule.h"
#include "diag/stack_depot.h"

namespace limpid {
namespace {

#ifdef __aarch64__
constexpr bool kHasFrameRecords = true;
#else
constexpr bool kHasFrameRecords = false;
#endif

struct Word {
  const Address* place;
  Address value;
};

struct Walk {
  // In the order of their reading, so none is read again unless the walk would read it again.
  [[gnu::no_sanitize_address]] bool Recurs() const {
    for (const Word *word = words.data(), *end = word + words.size(); word != end; ++word) {
      if (*word->place != word->value) return false;
    }
    return true;
  }

  [[gnu::no_sanitize_address]] Address Read(Address address) {
    const auto* place = reinterpret_cast<const Address*>(address);
    words.push_back({place, *place});
    return words.back().value;
  }

  const void* frame;
  const char* function;
  std::vector<Word> words = {};
  Unwound result = {};
};

struct Instruction {
  std::optional<StackDepot::FrameId> frame;  // Nothing outside all modules.
  std::optional<FrameRule> rule;
  Address bias = 0;
};

class Unwinder {
 public:
  Unwound Unwind(const CallSite& call) {
    ForgetIfModulesWereUnloaded();
    std::vector<Walk>& similar =
        walks_[AddressOf(call.frame) * 31 + AddressOf(call.return_address)];
    for (const Walk& walk : similar) {
      if (walk.frame == call.frame && walk.function == call.function && walk.Recurs())
        return walk.result;
    }
    Walk walk{call.frame, call.function};
    kHasFrameRecords ? FollowRecords(walk) : Follow(walk);
    const Unwound result = walk.result;
    kept_words_ += walk.words.size();
    if (similar.size() == kMostSimilar) similar.erase(similar.begin());
    similar.push_back(std::move(walk));
    if (kept_words_ > kMostWords) {
      walks_.clear();
      kept_words_ = 0;
    }
    return result;
  }

 private:
  static constexpr size_t kMostSimilar = 32;
  static constexpr size_t kMostWords = 1 << 18;

  // Another module may have taken the addresses.
  void ForgetIfModulesWereUnloaded() {
    const auto count = [](dl_phdr_info* module, size_t /*size*/, void* result) {
      *static_cast<uint64_t*>(result) = module->dlpi_subs;
      return 1;
    };
    uint64_t unloads = 0;
    dl_iterate_phdr(count, &unloads);
    if (std::exchange(unloads_, unloads) == unloads) return;
    walks_.clear();
    instructions_.clear();
    paths_.clear();
  }

  const Instruction& Describe(Address address) {
    const auto [entry, is_new] = instructions_.try_emplace(address);
    if (!is_new) return entry->second;
    if (!kHasFrameRecords) entry->second.rule = FrameRule::At(address);
    if (const LoadedModule module = ModuleAt(address); module.name != nullptr) {
      std::string& path = paths_[module.bias];
      if (path.empty()) path = CodeAddress::Of(address).module;
      entry->second.bias = module.bias;
      entry->second.frame = StackDepot::Get().Intern({path, address - module.bias});
    }
    return entry->second;
  }

  // On AArch64 even optimized functions chain their frames. The records do not give their bounds.
  void FollowRecords(Walk& walk) {
    constexpr Address kLargestFrame = Address{1} << 31;
    constexpr Address kWithoutSignature = (Address{1} << 48) - 1;
    frames_.clear();
    Address record = AddressOf(walk.frame);
    while (true) {
      const Address address = (walk.Read(record + sizeof(Address)) & kWithoutSignature) - 1;
      const std::optional<StackDepot::FrameId>& frame = Describe(address).frame;
      const Address next = frame ? walk.Read(record) : 0;
      if (frame) frames_.push_back(*frame);
      if (next <= record || next - record > kLargestFrame || next % sizeof(Address) != 0) break;
      record = next;
    }
    walk.result = {StackDepot::Get().Intern(walk.function, frames_), record};
  }

  void Follow(Walk& walk) {
    using Base = FrameRule::Base;
    // The function that the user called has a frame pointer. One that is saved is read only when a
    // rule needs it: otherwise it is any value of the program's, perhaps an undefined one.
    Address saved_frame_pointer = AddressOf(walk.frame);
    Address stack_pointer = saved_frame_pointer + 2 * sizeof(Address);
    Address address = walk.Read(stack_pointer - sizeof(Address)) - 1;
    frames_.clear();
    auto active = std::make_shared<std::vector<ActiveFrame>>();
    while (true) {
      const auto& [frame, rule, bias] = Describe(address);
      if (frame) frames_.push_back(*frame);
      if (!rule) break;
      Address frame_pointer = 0;
      Address callers = 0;
      const auto locate = [&](FrameRule::Place place) -> Address {
        if (place.base == Base::kStackPointer) return stack_pointer + place.offset;
        if (place.base == Base::kCallersStackPointer) return callers + place.offset;
        if (place.base != Base::kFramePointer || saved_frame_pointer == 0) return 0;
        if (frame_pointer == 0) frame_pointer = walk.Read(saved_frame_pointer);
        return frame_pointer + place.offset;
      };
      callers = locate(rule->stack_pointer);
      if (callers > stack_pointer && rule->is_stored) callers = walk.Read(callers);
      const Address return_slot = locate(rule->return_address);
      if ((callers <= stack_pointer && !rule->is_signal) || return_slot == 0) break;
      if (frame && !rule->is_signal)
        active->push_back({*frame, bias, stack_pointer, frame_pointer, callers});
      // A handler may run on a stack of its own.
      if (rule->is_signal && walk.result.root == 0) walk.result.root = stack_pointer;
      if (rule->frame_pointer.base != Base::kUnchanged)
        saved_frame_pointer = locate(rule->frame_pointer);
      address = walk.Read(return_slot) - (rule->is_signal ? 0 : 1);
      stack_pointer = callers;
    }
    if (walk.result.root == 0) walk.result.root = stack_pointer;
    walk.result.active = std::move(active);
    walk.result.stack = StackDepot::Get().Intern(walk.function, frames_);
  }

  std::unordered_map<Address, std::vector<Walk>> walks_;
  std::unordered_map<Address, Instruction> instructions_;
  std::unordered_map<Address, std::string> paths_;  // By a module's bias.
  std::vector<StackDepot::FrameId> frames_;
  size_t kept_words_ = 0;
  uint64_t unloads_ = 0;
};

[[gnu::init_priority(201)]] Unwinder unwinder;

}  // namespace

Unwound Unwind(const CallSite& call) {
  if (call.frame == nullptr) return {};
  return unwinder.Unwind(call);
}

}  // namespace limpid
