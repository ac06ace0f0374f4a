#include "osc/window.h"

#include "base/clock.h"
#include "mpi/coll/internal.h"
#include "mpi/runtime/runtime.h"
#include "osc/frag/fragment_engine.h"

namespace limpid::osc {
namespace {

class WindowService final : public mpi::Service {
 public:
  ~WindowService() override { Window::handles.Clear(); }

  FragmentRouter router{mpi::runtime().network};
};

}  // namespace

constinit mpi::HandleTable Window::handles({"window", "MPI_WIN_NULL", 272, MPI_ERR_WIN});

Window::Window(const WindowSpec& spec, mpi::Communicator& parent)
    : ErrorScope(mpi::ObjectKind::kWindow),
      comm_(mpi::coll::NewCommunicator(parent, parent.group(), parent.NextCollective())),
      memory(spec, *comm_, mpi::runtime().service<WindowService>().router),
      size_attribute_(spec.size),
      disp_unit_attribute_(static_cast<int>(spec.disp_unit)),
      flavor_attribute_(spec.flavor) {
  for (const char* key : {"no_locks", "same_size", "same_disp_unit"}) hints.Set(key, "false");
  if (spec.flavor == MPI_WIN_FLAVOR_SHARED) hints.Set("alloc_shared_noncontig", "false");
  hints.Set("accumulate_ordering", "rar,raw,war,waw");
  hints.Set("accumulate_ops", "same_op_no_op");
  hints.Set("mpi_accumulate_granularity", "0");
  hints.Adopt(spec.hints);
}

void Window::CompleteLocally(RankSpan targets) {
  engine().CompleteLocally(targets);
  EndLoans(targets);
}

void Window::CompleteRemotely(RankSpan targets) {
  try {
    engine().CompleteRemotely(targets);
  } catch (const mpi::Error&) {
    EndLoans(targets);
    throw;
  }
  EndLoans(targets);
}

void Window::EndLoans(RankSpan targets) {
  if constexpr (kChecked) loans_->End(targets);
}

void Window::AcquireLock(int target, LockType type) {
  constexpr int64_t kPatience = 5 * kMillisecond;
  btl::Progress& progress = mpi::runtime().progress;
  const auto granted = [&] { return engine().IsLockGranted(target); };
  engine().RequestLock(target, type);
  if (granted()) return;
  if (type == LockType::kShared) {
    if (progress.Wait(granted, Now() + kPatience)) return;
    engine().InsistOnLock(target);
  }
  progress.WaitUntil(granted);
}

void Window::SyncMemory() const {
  mpi::runtime().progress.PollPolitely();
  if (memchecker::Tracking()) memchecker::MarkSharedMemoryDefined(memory.shared_data());
}

std::optional<void*> Window::PredefinedAttribute(int keyval) {
  switch (keyval) {
    case MPI_WIN_BASE:
      return PointerTo(memory.base());
    case MPI_WIN_SIZE:
      return &size_attribute_;
    case MPI_WIN_DISP_UNIT:
      return &disp_unit_attribute_;
    case MPI_WIN_CREATE_FLAVOR:
      return &flavor_attribute_;
    case MPI_WIN_MODEL:
      return &model_attribute_;
    default:
      return std::nullopt;
  }
}

}  // namespace limpid::osc
