#include "diag/debug/unwinder.h"

#include <link.h>
#include <sys/auxv.h>

#include <array>
#include <unordered_map>
#include <vector>

#include "base/recent_keys.h"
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

struct Walk : Unwound {
  bool IsOf(const CallSite& call) const {
    return frame == call.frame && function == call.function && Recurs();
  }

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

  const void* frame = nullptr;
  const char* function = nullptr;
  std::vector<Word> words;
  bool is_in_lasting_modules = true;
};

struct Instruction {
  std::optional<StackDepot::FrameId> frame;  // Nothing outside all modules.
  std::optional<FrameRule> rule;
  Address bias = 0;
  bool is_in_lasting_module = false;
};

// The modules that the loader lists before itself came with the program, and are never unloaded.
bool IsLasting(Address bias) {
  struct Search {
    Address bias;
    Address loader = getauxval(AT_BASE);
  } search{bias};
  const auto visit = [](dl_phdr_info* module, size_t /*size*/, void* argument) {
    const auto& [wanted, loader] = *static_cast<Search*>(argument);
    return module->dlpi_addr == wanted ? 1 : module->dlpi_addr == loader ? -1 : 0;
  };
  return search.loader != 0 && dl_iterate_phdr(visit, &search) == 1;
}

class Unwinder {
 public:
  std::shared_ptr<const Unwound> Unwind(const CallSite& call) {
    const uint64_t key = KeyOf(AddressOf(call.frame), AddressOf(call.return_address));
    std::shared_ptr<const Walk>& latest = latest_[key >> (64 - kLatestBits)];
    if (!latest || !latest->is_in_lasting_modules || !latest->IsOf(call)) latest = Find(key, call);
    return latest;
  }

 private:
  static constexpr int kLatestBits = 8;
  static constexpr size_t kMostSimilar = 32;
  static constexpr size_t kMostWords = 1 << 18;

  [[gnu::noinline]] std::shared_ptr<const Walk> Find(uint64_t key, const CallSite& call) {
    ForgetIfModulesWereUnloaded();
    auto& similar = walks_[key];
    for (const auto& walk : similar) {
      if (walk->IsOf(call)) return walk;
    }
    auto walk = std::make_shared<Walk>();
    walk->frame = call.frame;
    walk->function = call.function;
    kHasFrameRecords ? FollowRecords(*walk) : Follow(*walk);
    kept_words_ += walk->words.size();
    if (similar.size() == kMostSimilar) similar.erase(similar.begin());
    similar.push_back(walk);
    if (kept_words_ > kMostWords) {
      walks_.clear();
      kept_words_ = 0;
    }
    return walk;
  }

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
      entry->second.is_in_lasting_module = IsLasting(module.bias);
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
      const auto& [frame, rule, bias, is_lasting] = Describe(address);
      walk.is_in_lasting_modules = walk.is_in_lasting_modules && is_lasting;
      const Address next = frame ? walk.Read(record) : 0;
      if (frame) frames_.push_back(*frame);
      if (next <= record || next - record > kLargestFrame || next % sizeof(Address) != 0) break;
      record = next;
    }
    walk.root = record;
    walk.stack = StackDepot::Get().Intern(walk.function, frames_);
  }

  void Follow(Walk& walk) {
    using Base = FrameRule::Base;
    // The function that the user called has a frame pointer. One that is saved is read only when a
    // rule needs it: otherwise it is any value of the program's, perhaps an undefined one.
    Address saved_frame_pointer = AddressOf(walk.frame);
    Address stack_pointer = saved_frame_pointer + 2 * sizeof(Address);
    Address address = walk.Read(stack_pointer - sizeof(Address)) - 1;
    frames_.clear();

    while (true) {
      const auto& [frame, rule, bias, is_lasting] = Describe(address);
      walk.is_in_lasting_modules = walk.is_in_lasting_modules && is_lasting;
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
        walk.frames.push_back({*frame, bias, stack_pointer, frame_pointer, callers});
      // A handler may run on a stack of its own.
      if (rule->is_signal && walk.root == 0) walk.root = stack_pointer;
      if (rule->frame_pointer.base != Base::kUnchanged)
        saved_frame_pointer = locate(rule->frame_pointer);
      address = walk.Read(return_slot) - (rule->is_signal ? 0 : 1);
      stack_pointer = callers;
    }
    if (walk.root == 0) walk.root = stack_pointer;

    walk.stack = StackDepot::Get().Intern(walk.function, frames_);
  }

  std::array<std::shared_ptr<const Walk>, 1 << kLatestBits> latest_;
  std::unordered_map<uint64_t, std::vector<std::shared_ptr<const Walk>>> walks_;
  std::unordered_map<Address, Instruction> instructions_;
  std::unordered_map<Address, std::string> paths_;  // By a module's bias.
  std::vector<StackDepot::FrameId> frames_;
  size_t kept_words_ = 0;
  uint64_t unloads_ = 0;
};

[[gnu::init_priority(201)]] Unwinder unwinder;

}  // namespace

std::shared_ptr<const Unwound> Unwind(const CallSite& call) {
  if (call.frame == nullptr) return std::make_shared<Unwound>();
  return unwinder.Unwind(call);
}

}  // namespace limpid
