#include "mpi/tool/control_variables.h"

#include <algorithm>

#include "mpi/object/user_strings.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi::tool {
namespace {

using Type = ParameterSpec::Type;
constexpr int kLongestText = 4096;

std::vector<Parameters::Assignment> written;

}  // namespace

constinit HandleTable ControlVariable::handles({"control variable", "MPI_T_CVAR_HANDLE_NULL", 0,
                                                MPI_T_ERR_INVALID_HANDLE});

std::span<const Parameters::Assignment> WrittenSettings() { return written; }

MPI_Datatype ControlVariable::TypeOf(const ParameterSpec& spec) {
  if (spec.type == Type::kSize) return MPI_UNSIGNED_LONG_LONG;
  return spec.type == Type::kChoice ? MPI_INT : MPI_CHAR;
}

int ControlVariable::count() const { return TypeOf(spec_) == MPI_CHAR ? kLongestText : 1; }

void ControlVariable::Read(void* out) const {
  const std::string value =
      (Runtime::instance != nullptr ? runtime().parameters : Parameters(written)).Text(spec_.id);
  if (spec_.type == Type::kSize) {
    *static_cast<unsigned long long*>(out) = ParseInteger(value).value_or(0);
  } else if (spec_.type == Type::kChoice) {
    const std::vector<std::string_view> choices = Split(spec_.choices, ',');
    *static_cast<int*>(out) = static_cast<int>(std::ranges::find(choices, value) - choices.begin());
  } else {
    ReturnString(value, static_cast<char*>(out), kLongestText);
  }
}

void ControlVariable::Write(const void* in) const {
  if (Runtime::instance != nullptr)
    Raise(MPI_T_ERR_CVAR_SET_NEVER, spec_.name,
          " can be set only before MPI_Init or MPI_Session_init");
  std::vector<Parameters::Assignment> settings = written;
  std::string& value =
      settings.emplace_back(Parameters::Assignment{std::string(spec_.name), ""}).value;
  if (spec_.type == Type::kSize) {
    value = Cat(*static_cast<const unsigned long long*>(in));
  } else if (spec_.type == Type::kChoice) {
    const std::vector<std::string_view> choices = Split(spec_.choices, ',');
    const int index = *static_cast<const int*>(in);
    if (index < 0 || index >= std::ssize(choices))
      Raise(MPI_T_ERR_INVALID, spec_.name, " has no choice ", index);
    value = choices[index];
  } else {
    value = static_cast<const char*>(in);
  }
  const Parameters check(settings);
  written = std::move(settings);
}

}  // namespace limpid::mpi::tool
