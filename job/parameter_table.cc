#include "job/parameters.h"

namespace limpid {
namespace {

using Type = ParameterSpec::Type;

constexpr std::array<ParameterSpec, kParameterCount> kSpecs = {{
    {Parameter::kBtl, "btl", Type::kSubset, "self,sm,tcp,verbs", "self,sm,tcp,verbs", 0, 0,
     "The transports to use"},
    {Parameter::kBtlVerbose, "btl_base_verbose", Type::kSize, "0", "", 0, 1000,
     "In the debug build, log all fragments: from 1 as they leave and arrive, from 2 at every "
     "step"},
    {Parameter::kEagerLimit, "btl_sm_eager_limit", Type::kSize, "8192", "", 0, 8192,
     "The largest message, in bytes, that is sent without waiting for its receive"},
    {Parameter::kRingSize, "btl_sm_ring_size", Type::kSize, "131072", "", 64 << 10, 16 << 20,
     "Bytes of shared memory from each rank to each rank that it sends to; unless it is set, up to "
     "1m on a host with few ranks"},
    {Parameter::kSingleCopy, "btl_sm_single_copy_mechanism", Type::kChoice, "cma", "cma,none", 0, 0,
     "Whether to use cross-memory attach where the kernel allows it"},
    {Parameter::kTcpExclude, "btl_tcp_if_exclude", Type::kText, "", "", 0, 0,
     "Interfaces or subnets, separated by commas, that TCP must not use"},
    {Parameter::kTcpInclude, "btl_tcp_if_include", Type::kText, "", "", 0, 0,
     "Interfaces or subnets, separated by commas, that TCP uses; by default all"},
    {Parameter::kTcpFirstPort, "btl_tcp_port_min", Type::kSize, "0", "", 0, 65535,
     "The lowest TCP port to listen on; 0 lets the kernel choose"},
    {Parameter::kTcpPorts, "btl_tcp_port_range", Type::kSize, "1024", "", 1, 65535,
     "The number of ports from btl_tcp_port_min on that may be used"},
    {Parameter::kVerbsGidIndex, "btl_verbs_gid_index", Type::kText, "", "", 0, 0,
     "The port's GID to use; by default one of RoCE v2 over IPv4, or 0 on InfiniBand"},
    {Parameter::kVerbsInclude, "btl_verbs_if_include", Type::kText, "", "", 0, 0,
     "Adapters or ports (mlx5_0:1), separated by commas, of which verbs use the first active one"},
    {Parameter::kVerbsPartition, "btl_verbs_pkey", Type::kText, "", "", 0, 0,
     "The partition key, such as 0x8001; by default the port's first"},
    {Parameter::kVerbsServiceLevel, "btl_verbs_service_level", Type::kSize, "0", "", 0, 15,
     "InfiniBand's service level, or RoCE's priority"},
    {Parameter::kChaosReplay, "chaos_replay", Type::kChoice, "false", "true,false", 0, 0,
     "In the debug build, run one rank at a time, so that chaos_seed decides all"},
    {Parameter::kChaosSeed, "chaos_seed", Type::kSize, "0", "", 0, int64_t{1} << 62,
     "In the debug build, if it is set, the seed for making the network as bad as MPI allows"},
    {Parameter::kSynchronous, "check_synchronous", Type::kChoice, "false", "true,false", 0, 0,
     "In the debug build, make standard sends and collectives synchronous, to expose deadlocks"},
    {Parameter::kParameterFiles, "mca_base_param_files", Type::kText, "", "", 0, 0,
     "Parameter files, separated by commas, to read instead of ~/.limpid/mca-params.conf"},
    {Parameter::kStrictDefinedness, "memchecker_strict", Type::kChoice, "false", "true,false", 0, 0,
     "Report undefined bytes where they are sent, not where they are used"},
    {Parameter::kConnectTimeout, "mpi_connect_timeout", Type::kSize, "300", "", 0, 1 << 30,
     "Seconds that MPI_Comm_connect waits for an accept; 0 is for ever"},
    {Parameter::kNameDirectory, "mpi_name_directory", Type::kText, "", "", 0, 0,
     "A directory in which MPI_Publish_name keeps names, so that other jobs find them"},
    {Parameter::kUniverseSize, "mpi_universe_size", Type::kSize, "0", "", 0, 1 << 30,
     "The value of MPI_UNIVERSE_SIZE; 0 leaves it to the launcher"},
    {Parameter::kYieldWhenIdle, "mpi_yield_when_idle", Type::kChoice, "auto", "auto,true,false", 0,
     0, "Give up the core at once in a wait; auto does so if ranks outnumber cores"},
    {Parameter::kNetworkTimeout, "network_timeout", Type::kSize, "20", "", 1, 86400,
     "Seconds without an answer after which another host counts as lost"},
    {Parameter::kOsc, "osc", Type::kChoice, "auto", "auto,frag,direct", 0, 0,
     "The RMA engine; auto is frag in the debug build and direct in the optimized one"},
    {Parameter::kOscVerbose, "osc_base_verbose", Type::kSize, "0", "", 0, 1000,
     "In the debug build, log one-sided fragments: from 1 as they leave and arrive, from 2 at "
     "every step"},
    {Parameter::kRemoteShell, "plm_rsh_agent", Type::kText, "ssh", "", 0, 0,
     "The remote shell, with its options, that starts ranks on other hosts outside a scheduler"},
    {Parameter::kPmlVerbose, "pml_base_verbose", Type::kSize, "0", "", 0, 1000,
     "In the debug build, log the fragments of messages: from 1 as they leave and arrive, from 2 "
     "at every step"},
    {Parameter::kUnexpectedLimit, "pml_unexpected_limit", Type::kSize, "67108864", "", 0,
     int64_t{1} << 40, "Bytes of unreceived messages past which senders wait for their receives"},
    {Parameter::kTraceEvents, "trace_events", Type::kSize, "65536", "", 32, 1 << 24,
     "How many of its last events each rank keeps for mpiexec --trace"},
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
