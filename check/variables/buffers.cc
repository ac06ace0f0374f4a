// A buffer or a window must lie within its variable, and a datatype must be the variable's type.

#include <algorithm>
#include <unordered_set>

#include "base/recent_keys.h"
#include "check/per_runtime.h"
#include "check/variables/fit.h"
#include "diag/debug/reporter.h"
#include "memchecker/lifetime.h"
#include "osc/window.h"

namespace limpid::check::variables {
namespace {

using namespace mpi;

// What a datatype's displacements may lead to.
enum class Reach : uint8_t { kOneVariable, kPerhapsOthers, kAnyAddress };

Reach ReachOf(const Datatype& type) {
  if (const Reach* known = type.annex->Find<Reach>()) return *known;
  Reach reach = Reach::kPerhapsOthers;
  switch (type.contents.combiner) {
    case MPI_COMBINER_STRUCT:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_HINDEXED_BLOCK:
      reach = Reach::kAnyAddress;
      break;
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HVECTOR:
      break;
    default:
      reach = Reach::kOneVariable;
  }
  for (const Ref<Datatype>& part : type.contents.types) reach = std::max(reach, ReachOf(*part));
  return type.annex->Get<Reach>(reach);
}

void ReportMisfit(Kind kind, std::string_view argument, const Misfit& misfit) {
  Report({kind,
          Cat(argument, " of ", current_call.function, " ", misfit.text),
          {{"called", Here()}},
          misfit.doubt});
}

// A type of several variables' addresses is legal, unless it is repeated as if for an array.
std::optional<Misfit> FindOverrunOf(const Found& found, const ConstBuffer& buffer) {
  std::optional<Misfit> overrun = FindOverrun(found, buffer.Span());
  if (!overrun || buffer.type().laid_out) return std::nullopt;
  const Reach reach = ReachOf(buffer.type());
  if (reach == Reach::kOneVariable ||
      !FindOverrun(found, ConstBuffer(buffer.address(), 1, buffer.type()).Span()))
    return overrun;
  if (reach == Reach::kAnyAddress) return std::nullopt;
  overrun->doubt = "Its displacements may lead to other variables on purpose.";
  return overrun;
}

struct Checked {
  explicit Checked(const Runtime& /*runtime*/) {}

  std::unordered_set<uint64_t> followed;
  RecentKeys recent;  // Of those, and of buffers that fit their variables.
};

// Once for each stack, argument and basic type, since all pointers of some frames must be read.
void CheckAgainstPointers(const ConstBuffer& buffer, const char* name) {
  auto& [followed, recent] = PerRuntime<Checked>::Get();
  const uint64_t key =
      KeyOf(CurrentStack(), AddressOf(name), AddressOf(buffer.type().map().element));
  if (recent.Has(key)) return;
  recent.Add(key);
  if (!followed.insert(key).second) return;
  std::optional<Misfit> misfit;
  for (const Found& lead : LeadsTo(buffer.address())) {
    misfit = FindWrongType(lead, buffer);
    if (!misfit) return;
  }
  if (misfit) ReportMisfit(Kind::kVariableType, name, *misfit);
}

// Returns whether it fits.
[[gnu::noinline]] bool CheckAgainstVariable(const ConstBuffer& buffer, const char* name,
                                            Address first) {
  const std::optional<Found> found = VariableAt(first);
  if (!found) {
    CheckAgainstPointers(buffer, name);
    return true;
  }
  // A wrong type is the likelier cause of both.
  const std::optional<Misfit> wrong_type = FindWrongType(*found, buffer);
  const std::optional<Misfit> overrun = FindOverrunOf(*found, buffer);
  if (wrong_type && (*wrong_type->doubt == '\0' || !overrun || *overrun->doubt != '\0')) {
    ReportMisfit(Kind::kVariableType, name, *wrong_type);
  } else if (overrun) {
    ReportMisfit(Kind::kVariableOverrun, name, *overrun);
  }
  return !wrong_type && !overrun;
}

void OnBuffer(const ConstBuffer& buffer, const char* name) {
  if (buffer.size() == 0 || !IsGathered()) return;
  Address first = AddressOf(buffer.first_byte());
  if (!buffer.is_contiguous())
    buffer.ForEachRange(0, 1, [&](Bytes byte) { first = AddressOf(byte.data()); });
  RecentKeys& recent = PerRuntime<Checked>::Get().recent;
  const uint64_t key = KeyOf(CurrentStack(), AddressOf(current_call.frame), AddressOf(name), first,
                             buffer.count(), buffer.type().id());
  if (recent.Has(key)) return;
  if (!MayBeInVariable(first)) {
    CheckAgainstPointers(buffer, name);
  } else if (!CheckAgainstVariable(buffer, name, first)) {
    return;
  }
  recent.Add(key);
}

void OnWindow(osc::Window& /*win*/, ConstBytes memory) {
  if (memory.empty()) return;
  const Address start = AddressOf(memory.data());
  std::optional<Misfit> overrun;
  if (const std::optional<Found> found = VariableAt(start)) {
    overrun = FindOverrun(*found, memory);
  } else if (const ConstBytes block = memchecker::Lifetime(start).HeapBlock();
             !block.empty() && start + memory.size() > AddressOf(block.data()) + block.size()) {
    const Address first = start - AddressOf(block.data());
    overrun = {Cat("reaches from byte ", first, " to ", first + memory.size() - 1,
                   " of a heap block of ", Plural(std::ssize(block), "byte"))};
  }
  if (overrun) ReportMisfit(Kind::kWindowOverrun, "the memory", *overrun);
}

[[gnu::constructor]] void Subscribe() {
  events::buffer_named.Subscribe(OnBuffer);
  osc::events::memory_attached.Subscribe(OnWindow);
}

}  // namespace
}  // namespace limpid::check::variables
