#include "btl/debug/instruments.h"

namespace limpid::btl {

Instruments::Instruments(Job& job, sm::Node& node, FragmentPool& pool, const Parameters& parameters)
    : recorder(job, parameters) {
  const int64_t seed = parameters.Size(Parameter::kChaosSeed);
  if (!parameters.IsDefault(Parameter::kChaosSeed))
    chaos = std::make_unique<Chaos>(seed, job.rank(), pool);
  if (parameters.IsTrue(Parameter::kChaosReplay)) {
    if (!parameters.Includes(Parameter::kBtl, "sm")) Fail("a simulation needs the transport sm");
    scheduler = std::make_unique<SerialScheduler>(job, node, seed);
  }
  instance = this;
}

Instruments::~Instruments() { instance = nullptr; }

}  // namespace limpid::btl
