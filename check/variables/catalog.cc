#include "check/variables/catalog.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <unordered_map>

#include "check/per_runtime.h"
#include "diag/debug/reporter.h"
#include "diag/stack_depot.h"
#include "memchecker/shadow.h"

namespace limpid::check::variables {
namespace {

using Base = Variable::Base;

struct Module {
  Address start;
  Address bias;
  std::string path = {};
  std::map<int64_t, Variable> statics = {};  // And the gaps between them, by their ends.
};

struct Catalog {
  explicit Catalog(mpi::Runtime& runtime) : job(runtime.job) {}

  Job& job;
  std::unordered_map<StackDepot::FrameId, std::vector<Variable>> of_frames;
  std::unordered_map<TypeId, VariableType> types;
  std::map<Address, Module> modules;  // By their ends.
  uint64_t loads_and_unloads = 0;
};

Catalog& Known() { return PerRuntime<Catalog>::Get(); }

std::vector<Variable> Ask(std::string_view command, const CodeAddress& about) {
  std::string question = Cat("cmd=", command);
  fields::Add(question, "at", {about.module, Cat(about.offset)});
  return Variable::Decode(Known().job.Request(question, command));
}

const std::vector<Variable>& VariablesOf(const ActiveFrame& frame) {
  const auto [entry, is_new] = Known().of_frames.try_emplace(frame.code);
  if (is_new) entry->second = Ask(Variable::kOfFrameCommand, StackDepot::Get().frame(frame.code));
  return entry->second;
}

// 0 if the frame's pointer is not known.
Address Locate(const Variable& variable, const ActiveFrame& frame) {
  const Address base = variable.base == Base::kModule         ? frame.bias
                       : variable.base == Base::kStackPointer ? frame.stack_pointer
                       : variable.base == Base::kFramePointer ? frame.frame_pointer
                                                              : frame.callers_stack_pointer;
  return base == 0 && variable.base != Base::kModule ? 0 : base + variable.offset;
}

void UpdateModules() {
  const auto count = [](dl_phdr_info* module, size_t /*size*/, void* result) {
    *static_cast<uint64_t*>(result) = module->dlpi_adds + module->dlpi_subs;
    return 1;
  };
  uint64_t changes = 0;
  dl_iterate_phdr(count, &changes);
  if (std::exchange(Known().loads_and_unloads, changes) == changes) return;
  Known().modules.clear();
  const auto add = [](dl_phdr_info* module, size_t /*size*/, void* /*argument*/) {
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      const Address start = module->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD)
        Known().modules.emplace(start + segment.p_memsz, Module{start, module->dlpi_addr});
    }
    return 0;
  };
  dl_iterate_phdr(add, nullptr);
}

std::optional<Found> StaticAt(Address address) {
  UpdateModules();
  const auto holder = Known().modules.upper_bound(address);
  if (holder == Known().modules.end() || address < holder->second.start) return std::nullopt;
  Module& module = holder->second;
  const auto offset = static_cast<int64_t>(address - module.bias);
  auto entry = module.statics.upper_bound(offset);
  if (entry == module.statics.end() || offset < entry->second.offset) {
    if (module.path.empty()) module.path = CodeAddress::Of(address).module;
    const Variable answer =
        Ask(Variable::kStaticCommand, {module.path, static_cast<uint64_t>(offset)}).at(0);
    entry = module.statics.emplace(answer.offset + answer.size, answer).first;
  }
  if (entry->second.name.empty()) return std::nullopt;
  return Found{entry->second, module.bias + entry->second.offset};
}

const ActiveFrame* FrameAround(Address address) {
  const std::span<const ActiveFrame> frames = UnwindCurrentCall().frames;
  for (const ActiveFrame& frame : frames) {
    if (frame.stack_pointer <= address && address < frame.callers_stack_pointer) return &frame;
  }
  return nullptr;
}

// The program need not have set it.
[[gnu::no_sanitize_address]] Address WordAt(Address address) {
  Address word = 0;
  if (!memchecker::Tracking()) return *reinterpret_cast<const Address*>(address);
  const ConstBytes bytes = BytesAt(address, sizeof word);
  if (memchecker::IsAddressable(bytes) && memchecker::IsDefined(bytes))
    std::memcpy(&word, bytes.data(), sizeof word);
  return word;
}

}  // namespace

std::string Found::Describe() const {
  return variable.declared.empty() ? variable.name
                                   : Cat(variable.name, " (", variable.declared, ")");
}

bool MayBeInVariable(Address address) {
  if (FrameAround(address) != nullptr) return true;
#ifdef DLFO_STRUCT_HAS_EH_DBASE  // From glibc 2.35 on.
  dl_find_object module;
  return _dl_find_object(PointerTo(address), &module) == 0;
#else
  return true;
#endif
}

std::optional<Found> VariableAt(Address address) {
  if (!IsGathered()) return std::nullopt;
  const ActiveFrame* frame = FrameAround(address);
  if (frame == nullptr) return StaticAt(address);
  for (const Variable& variable : VariablesOf(*frame)) {
    const Address start = Locate(variable, *frame);
    if (!variable.is_lead && address - start < static_cast<Address>(variable.size) && start != 0)
      return Found{variable, start};
  }
  return std::nullopt;
}

bool IsCallersOwn(const Found& found) {
  const std::span<const ActiveFrame> frames = UnwindCurrentCall().frames;
  return !frames.empty() && std::ranges::any_of(VariablesOf(frames[0]), [&](const Variable& each) {
    return !each.is_lead && Locate(each, frames[0]) == found.start;
  });
}

bool IsInDescribedFrame(Address address) {
  const ActiveFrame* frame = IsGathered() ? FrameAround(address) : nullptr;
  return frame != nullptr && std::ranges::any_of(VariablesOf(*frame), [](const Variable& each) {
           return each.base != Base::kModule && !each.is_uncertain;
         });
}

std::vector<Found> LeadsTo(Address address) {
  constexpr size_t kNearest = 4;
  const std::span<const ActiveFrame> frames = UnwindCurrentCall().frames;
  std::vector<Found> leads;
  for (size_t i = 0; IsGathered() && leads.empty() && i < std::min(kNearest, frames.size()); ++i) {
    for (const Variable& variable : VariablesOf(frames[i])) {
      const Address place = Locate(variable, frames[i]);
      const bool is_readable = variable.base == Base::kModule || FrameAround(place) != nullptr;
      if (variable.is_lead && is_readable && WordAt(place) == address)
        leads.push_back({variable, address});
    }
  }
  return leads;
}

const VariableType& TypeOf(TypeId id) {
  const auto [entry, is_new] = Known().types.try_emplace(id);
  if (is_new && id != 0) {
    entry->second = VariableType::Decode(Known().job.Request(
        Cat("cmd=", VariableType::kCommand, " type=", id), VariableType::kCommand));
  }
  return entry->second;
}

}  // namespace limpid::check::variables
