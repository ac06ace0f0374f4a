#include "osc/window.h"

#include "base/clock.h"
#include "mpi/coll/new_communicators.h"
#include "mpi/runtime/runtime.h"
#include "osc/frag/fragment_engine.h"

namespace limpid::osc {
namespace {

class WindowService final : public mpi::Service {
 public:
  WindowService() { Batch::OfferAssistance(); }
  ~WindowService() override { Window::handles.Clear(); }

  FragmentRouter router{mpi::runtime().network};
};

}  // namespace

constinit mpi::HandleTable Window::handles({"window", "MPI_WIN_NULL", 272, MPI_ERR_WIN});

Window::Window(const WindowSpec& spec, mpi::Communicator& parent)
    : ErrorScope(mpi::ObjectKind::kWindow),
      comm_(mpi::coll::Duplicate(parent)),
      memory(spec, *comm_, mpi::runtime().service<WindowService>().router),
      size_attribute_(spec.size),
      disp_unit_attribute_(static_cast<int>(spec.disp_unit)),
      flavor_attribute_(spec.flavor) {
  for (const char* key : {"no_locks", "same_size", "same_disp_unit"}) hints.Set(key, "false");
  if (spec.flavor == MPI_WIN_FLAVOR_SHARED) hints.Set("alloc_shared_noncontig", "false");
  hints.Set("accumulate_ordering", "rar,raw,war,waw");
  hints.Set("accumulate_ops", "same_op_no_op");
  hints.Set("mpi_accumulate_granularity", "0");
  hints.Set("mpi_memory_alloc_kinds", mpi::kMemoryKinds);
  hints.Adopt(spec.hints);
  events::window_created(*this);
  if (spec.flavor == MPI_WIN_FLAVOR_CREATE)
    events::memory_attached(*this, BytesAt(memory.base(), spec.size));
}

void Window::CompleteLocally(RankSpan targets) { Complete(targets, false); }

void Window::CompleteRemotely(RankSpan targets) { Complete(targets, true); }

void Window::Complete(RankSpan targets, bool remotely) {
  const auto complete = remotely ? &Engine::CompleteRemotely : &Engine::CompleteLocally;
  if constexpr (kChecked) {
    const btl::Progress::Attendance attendance(mpi::runtime().progress);
    const uint64_t mark = loans_->mark();
    try {
      events::accesses_completing(*this, targets, remotely);
      (engine().*complete)(targets);
    } catch (const mpi::Error&) {
      loans_->End(targets, mark);
      throw;
    }
    loans_->End(targets, mark);
  } else {
    (engine().*complete)(targets);
  }
}

const std::vector<int>& Window::RanksOf(const mpi::Group& group) {
  if (last_group_.get() == &group) return last_ranks_;
  last_group_ = {};
  last_ranks_.clear();
  for (const int member : group.members()) {
    last_ranks_.push_back(comm_->group().RankOf(member));
    if (last_ranks_.back() == MPI_UNDEFINED)
      mpi::RaiseArgument(MPI_ERR_GROUP, "group", "has ranks that are not in ", Describe());
  }
  last_group_ = mpi::Ref(&group);
  return last_ranks_;
}

void Window::AcquireLock(int target, LockType type) {
  if (!kChecked && memory.direct() != nullptr && memory.direct()->TryLockAtOnce(target, type))
    return;
  constexpr int64_t kPatience = 5 * kMillisecond;
  btl::Progress& progress = mpi::runtime().progress;
  bool is_granted = false;
  const auto granted = [&] { return is_granted = is_granted || engine().IsLockGranted(target); };
  events::lock_requesting(*this, target);
  engine().RequestLock(target, type);
  if (!granted() && type == LockType::kShared && !progress.Wait(granted, Now() + kPatience))
    engine().InsistOnLock(target);

  mpi::WaitUntil(granted, [&](WaitState& state) {
    state.purpose = Cat("for the lock on rank ", target, " of ", Describe());
    state.wanted_locks = {NameLock(target, type)};
  });
  events::lock_acquired(*this, target, type);
}

void Window::ReleaseLock(int target, LockType type) {
  events::lock_releasing(*this, target, type);
  engine().ReleaseLock(target, type);
}

WaitState::Lock Window::NameLock(int target, LockType type) const {
  return {Cat(comm_->context(), ":", target), type == LockType::kExclusive};
}

void Window::SyncMemory() {
  mpi::runtime().progress.PollPolitely();
  if constexpr (kChecked) {
    if (memchecker::Tracking()) shared_memory_->Refresh(memory.shared_data());
  }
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
