// With mpif.h no compiler checks a call's arguments: that they are all there, and that integers and
// statuses have their sizes. Each stack is looked at once.

#include <algorithm>
#include <unordered_map>

#include "base/memory_map.h"
#include "check/per_runtime.h"
#include "check/variables/fit.h"
#include "diag/code_address.h"
#include "diag/debug/reporter.h"
#include "memchecker/shadow.h"
#include "mpi/object/foreign_call.h"

namespace limpid::check::variables {
namespace {

using Arguments = std::span<const foreign::Argument>;

struct Judged {
  explicit Judged(const mpi::Runtime& /*runtime*/) {}

  std::unordered_map<StackId, bool> lacks_ierror;
};

bool IsInRuntimeLibrary(Address address) {
  const char* path = ModuleAt(address).name;
  const std::string_view name = BaseName(path == nullptr ? "" : path);
  return std::ranges::any_of(
      std::array{"libc.so", "ld-linux", "libgfortran.so", "libmpi_abi", "libmpich.so", "libmpi.so"},
      [&](const char* start) { return name.starts_with(start); });
}

// A missing argument is whatever a register or the stack happens to hold.
bool CannotBeVariable(Address address) {
  constexpr Address kDeadStack = 16 << 10;
  if (address == 0 || address % sizeof(int) != 0 || IsInRuntimeLibrary(address) ||
      AddressOf(current_call.frame) + 2 * sizeof(Address) - address - 1 < kDeadStack)
    return true;
  if (memchecker::Tracking() && !memchecker::IsAddressable(BytesAt(address, sizeof(int))))
    return true;
  const std::vector<MappedRegion> regions = MemoryMapOf("self");
  return !regions.empty() && std::ranges::none_of(regions, [&](const MappedRegion& region) {
    return region.start <= address && address < region.end && region.is_writable;
  });
}

void ReportArgument(std::string_view name, const Misfit& misfit) {
  Report({Kind::kFortranArgument,
          Cat(name, " of ", current_call.function, " ", misfit.text),
          {{"called", Here()}},
          misfit.doubt});
}

std::optional<Misfit> FindMisfit(const foreign::Argument& argument) {
  const Address address = AddressOf(argument.address);
  const std::optional<Found> found = argument.length > 0 ? VariableAt(address) : std::nullopt;
  if (!found) return std::nullopt;
  if (std::optional<Misfit> misfit = FindWrongInteger(*found, address, argument.size))
    return misfit;
  std::optional<Misfit> overrun =
      FindOverrun(*found, BytesAt(address, argument.size * argument.length));
  // Nobody means the next variables of a common block to be the rest of a status.
  if (overrun && !found->variable.is_uncertain) overrun->doubt = "";
  return overrun;
}

// Returns whether ierror is missing. One finding is enough: the rest often follows from it.
bool Judge(Arguments arguments, int* const& ierror) {
  const bool is_unset = memchecker::Tracking() && !memchecker::IsDefined(BytesOf(ierror));
  const bool is_missing = is_unset || CannotBeVariable(AddressOf(ierror));
  for (const foreign::Argument& argument : arguments) {
    if (const std::optional<Misfit> misfit = FindMisfit(argument)) {
      ReportArgument(argument.name, *misfit);
      return is_missing;
    }
  }
  if (is_missing) {
    ReportArgument("ierror", {"is missing, or an argument before it"});
  } else if (std::optional<Misfit> misfit = FindMisfit({"", ierror, sizeof(int), 1})) {
    misfit->text += "; or it is missing";
    ReportArgument("ierror", *misfit);
  } else if (IsInDescribedFrame(AddressOf(ierror)) && !VariableAt(AddressOf(ierror))) {
    ReportArgument("ierror", {"is no variable of the program's, and so seems to be missing",
                              "It may be an element of an automatic array."});
  }
  return is_missing;
}

void OnCall(Arguments arguments, int*& ierror) {
  const auto [entry, is_new] = PerRuntime<Judged>::Get().lacks_ierror.try_emplace(CurrentStack());
  if (is_new) entry->second = Judge(arguments, ierror);
  if (entry->second) ierror = nullptr;
}

[[gnu::constructor]] void Subscribe() { mpi::events::fortran_called.Subscribe(OnCall); }

}  // namespace
}  // namespace limpid::check::variables
