// An error that ends the job is a finding. One that the program handles is none.

#include "check/fatal_errors.h"

#include "check/peer_stacks.h"
#include "diag/stack_depot.h"
#include "diag/symbolizer.h"
#include "mpi/events/collectives.h"
#include "mpi/object/error_codes.h"
#include "mpi/runtime/runtime.h"

namespace limpid::check {
namespace {

using namespace mpi;

struct Explanation {
  Kind kind;
  Finding::Step step;
};

Kind KindOf(int code) {
  if (code == MPI_ERR_RMA_RANGE) return Kind::kRmaRange;
  if (code == MPI_ERR_RMA_SYNC) return Kind::kRmaSync;
  return code == MPI_ERR_TRUNCATE ? Kind::kTruncation : Kind::kMpiError;
}

std::string AsAddendum(const Finding::Step& step) {
  Symbolizer symbolizer;
  return Cat("  ", step.role, " on rank ", step.site.rank, " in ", CallOf(step.site.stack), "\n",
             DescribeStack(StackDepot::Get().FramesOf(step.site.stack), symbolizer));
}

void OnFatalError(const Error& error, events::Obituary& obituary) {
  const Explanation* explanation = error.annex().Find<Explanation>();
  if (!IsGathered()) {
    if (explanation != nullptr) obituary.addendum = AsAddendum(explanation->step);
    return;
  }
  Finding finding{KindOf(error.code()), error.what(), {}, "", true};
  if (explanation != nullptr) {
    finding.kind = explanation->kind;
    finding.steps.push_back(explanation->step);
  }
  finding.steps.push_back({"called", Here(), Cat("(", error_codes::Describe(error.code()), ")")});
  Report(finding);
  obituary.is_reported = true;
}

[[gnu::constructor]] void Subscribe() {
  events::error_is_fatal.Subscribe(OnFatalError);
  events::message_truncated.Subscribe([](const pml::Receive& receive, Error& error) {
    Explain(error, Kind::kTruncation, {"sent", SenderOf(receive)});
  });
  events::run_got_wrong_size.Subscribe([](const pml::Receive& receive, Error& error) {
    Explain(error, Kind::kCollectiveMismatch, {"called", SenderOf(receive)});
  });
}

}  // namespace

void Explain(const Error& error, Kind kind, Finding::Step step) {
  error.annex().Get<Explanation>() = {kind, std::move(step)};
}

}  // namespace limpid::check
