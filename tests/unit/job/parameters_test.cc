#include "job/parameters.h"

#include <gtest/gtest.h>

namespace limpid {
namespace {

// A rank does not parse them.
TEST(Parameters, DefaultsAreValidAndCanonical) {
  for (const ParameterSpec& spec : AllParameters()) {
    const Parameters::Assignment given{std::string(spec.name), std::string(spec.default_value)};
    EXPECT_EQ(Parameters({&given, 1}).Text(spec.id), spec.default_value);
  }
}

}  // namespace
}  // namespace limpid
