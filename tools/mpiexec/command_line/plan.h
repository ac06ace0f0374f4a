#pragma once

#include "tools/agent/order.h"
#include "tools/mpiexec/command_line/options.h"

namespace limpid::tools {

// What all hosts of a job are to do, with everything checked that can be before any is asked.
struct Plan {
  // A spawned job gets the library of its `parent`, and joins its report.
  Plan(const Options& options, const Parameters& parameters, bool has_other_hosts,
       const Plan* parent = nullptr);

  Order order;           // Without a host and ranks.
  bool steers = false;   // Whether it has --order, perhaps from --explore.
  bool gathers = false;  // Whether findings wait for one report at the end.
};

}  // namespace limpid::tools
