#include "job/parameters.h"
#include "tests/fuzz/target.h"

namespace limpid::fuzz {

std::vector<std::string> Examples() {
  std::string defaults;
  for (const ParameterSpec& spec : AllParameters()) {
    if (!spec.default_value.empty()) defaults += Joined(spec.name, " = ", spec.default_value, "\n");
  }
  return {defaults,
          "\xEF\xBB\xBF# Tuning\r\nOSC=\"frag\"\r\nbtl = ^tcp,verbs # Why\r\nbtl_sm_ring_size=1M"};
}

void Decode(std::string_view input) {
  const InputFile file(input);
  const Parameters::Assignment choice{"mca_base_param_files", file.path()};
  const Parameters parameters({&choice, 1});
  for (const ParameterSpec& spec : AllParameters()) {
    if (spec.type != ParameterSpec::Type::kSize || parameters.IsDefault(spec.id)) continue;
    const int64_t size = parameters.Size(spec.id);
    Require(size >= spec.minimum && size <= spec.maximum, "a size is within its range");
  }
}

}  // namespace limpid::fuzz
