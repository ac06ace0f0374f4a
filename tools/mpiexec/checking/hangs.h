#pragma once

#include <vector>

#include "tools/mpiexec/checking/dependence_graph.h"
#include "tools/mpiexec/checking/wait_graph.h"
#include "tools/report/resolver.h"

// The findings for ranks that wait for each other, or would.
namespace limpid::tools {

// A deadlock or, if a rank of it polls, the warning for that.
Entry DescribeHang(const WaitGraph& waits, const WaitGraph::Deadlock& hang, Resolver& resolver);

// One for each set of calls that block.
std::vector<Entry> DescribeSparedDeadlocks(const DependenceGraph& graph, Resolver& resolver);

}  // namespace limpid::tools
