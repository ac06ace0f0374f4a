#include "base/parameters.h"

namespace limpid {
namespace {

using Type = ParameterSpec::Type;

constexpr std::array<ParameterSpec, kParameterCount> kSpecs = {{
    {Parameter::kBtl, "btl", Type::kSubset, "self,sm", "self,sm", 0, 0, "The transports to use"},
    {Parameter::kEagerLimit, "btl_sm_eager_limit", Type::kSize, "8192", "", 0, 8192,
     "The largest message, in bytes, that is sent without waiting for its receive"},
    {Parameter::kRingSize, "btl_sm_ring_size", Type::kSize, "131072", "", 64 << 10, 16 << 20,
     "Bytes of shared memory from each rank to each rank that it sends to"},
    {Parameter::kSingleCopy, "btl_sm_single_copy_mechanism", Type::kChoice, "cma", "cma,none", 0, 0,
     "Whether to use cross-memory attach where the kernel allows it"},
    {Parameter::kSynchronous, "check_synchronous", Type::kChoice, "false", "true,false", 0, 0,
     "In the debug build, make standard sends and collectives synchronous, to expose deadlocks"},
    {Parameter::kParameterFiles, "mca_base_param_files", Type::kText, "", "", 0, 0,
     "Parameter files, separated by commas, to read instead of ~/.limpid/mca-params.conf"},
    {Parameter::kStrictDefinedness, "memchecker_strict", Type::kChoice, "false", "true,false", 0, 0,
     "Report undefined bytes where they are sent, not where they are used"},
    {Parameter::kYieldWhenIdle, "mpi_yield_when_idle", Type::kChoice, "auto", "auto,true,false", 0,
     0, "Give up the core at once in a wait; auto does so if ranks outnumber cores"},
    {Parameter::kOsc, "osc", Type::kChoice, "auto", "auto,frag,direct", 0, 0,
     "The RMA engine; auto is frag in the debug build and direct in the optimized one"},
    {Parameter::kUnexpectedLimit, "pml_unexpected_limit", Type::kSize, "67108864", "", 0,
     int64_t{1} << 40, "Bytes of unreceived messages past which senders wait for their receives"},
}};

constexpr bool IsInOrder() {
  for (size_t i = 0; i < kSpecs.size(); ++i) {
    if (static_cast<size_t>(kSpecs[i].id) != i) return false;
  }
  return true;
}
static_assert(IsInOrder());

}  // namespace

std::span<const ParameterSpec> AllParameters() { return kSpecs; }

}  // namespace limpid
