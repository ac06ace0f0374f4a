#include "mpi/tool/performance_variables.h"

#include "mpi/runtime/runtime.h"

namespace limpid::mpi::tool {
namespace {

constexpr MeasureSpec kMeasures[] = {
    {"btl_fragments_received", MPI_T_PVAR_CLASS_COUNTER, "Fragments received, over all transports",
     [](Runtime& state) -> uint64_t { return state.network.fragments_received(); }},
    {"btl_fragments_sent", MPI_T_PVAR_CLASS_COUNTER, "Fragments sent, over all transports",
     [](Runtime& state) -> uint64_t { return state.network.fragments_sent(); }},
    {"btl_verbs_fragments_sent", MPI_T_PVAR_CLASS_COUNTER, "Fragments sent over InfiniBand or RoCE",
     [](Runtime& state) -> uint64_t { return state.network.fragments_sent_by_verbs(); }},
    {"pml_posted_receives", MPI_T_PVAR_CLASS_LEVEL,
     "Receives that wait for a message, those of collectives too",
     [](Runtime& state) -> uint64_t { return state.receiver.matcher().posted_receives(); }},
    {"pml_rdma_messages", MPI_T_PVAR_CLASS_COUNTER, "Messages that this rank has fetched by RDMA",
     [](Runtime& state) -> uint64_t { return state.receiver.rdma_messages(); }},
    {"pml_unexpected_bytes", MPI_T_PVAR_CLASS_LEVEL,
     "Memory held by messages that wait for a receive",
     [](Runtime& state) -> uint64_t { return state.receiver.matcher().unexpected_bytes(); }},
    {"pml_unexpected_messages", MPI_T_PVAR_CLASS_LEVEL,
     "Messages that wait for a receive, those of collectives too",
     [](Runtime& state) -> uint64_t { return state.receiver.matcher().unexpected_messages(); }},
};

}  // namespace

constinit HandleTable PerformanceVariable::handles({"performance variable",
                                                    "MPI_T_PVAR_HANDLE_NULL", 0,
                                                    MPI_T_ERR_INVALID_HANDLE});
constinit HandleTable PerformanceSession::handles({"session", "MPI_T_PVAR_SESSION_NULL", 0,
                                                   MPI_T_ERR_INVALID_SESSION});

std::span<const MeasureSpec> AllMeasures() { return kMeasures; }

uint64_t PerformanceVariable::Source() const {
  return is_running_ && Runtime::instance != nullptr ? spec.read(runtime()) : 0;
}

uint64_t PerformanceVariable::Read() const { return offset_ + Source(); }

void PerformanceVariable::Write(uint64_t value) {
  if (!spec.is_counter()) Raise(MPI_T_ERR_PVAR_NO_WRITE, spec.name, " is read-only");
  offset_ = value - Source();
}

void PerformanceVariable::SetRunning(bool running) {
  if (!spec.is_counter()) Raise(MPI_T_ERR_PVAR_NO_STARTSTOP, spec.name, " is always on");
  const uint64_t value = Read();
  is_running_ = running;
  Write(value);
}

}  // namespace limpid::mpi::tool
