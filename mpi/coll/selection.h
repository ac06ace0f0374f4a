#pragma once

#include "mpi/coll/steps.h"

namespace limpid::mpi::coll {

enum class Operation : uint8_t {
  kBarrier,
  kBroadcast,
  kReduce,
  kAllreduce,
  kReduceScatter,
  kGatherOrScatter,
  kAlltoall,
};

enum class Algorithm : uint8_t {
  kTwoLevels,  // Within each host, and among one rank of each.
  kDissemination,
  kBinomialTree,
  kPipeline,  // Segments through a binary tree.
  kDoubling,
  kHalving,
  kBruck,
  kDirect,
};

// It depends only on facts that all ranks share. `bytes` is the size of one rank's block.
Algorithm Select(Operation operation, size_t bytes, const Steps& steps, int root = 0);

}  // namespace limpid::mpi::coll
