#include "check/rma/target_stores.h"

#include <cstring>

#include "base/memory_map.h"
#include "check/happens_before.h"
#include "check/per_runtime.h"
#include "check/rma/races.h"
#include "check/rma/unsafe_memory.h"
#include "check/rma/window_lifetime.h"
#include "diag/debug/reporter.h"
#include "memchecker/watching.h"
#include "osc/window.h"

namespace limpid::check::rma {
namespace {

constexpr size_t kLargestCopied = 1 << 20;
// Each release pays for comparing this much. A larger window has credit for a few, and then for
// some.
constexpr int64_t kComparedPerRelease = 4096;
constexpr int64_t kFirstComparisons = 16;
constexpr int64_t kComparedInRun = 256;  // In its place, for an access right after another.

// A window is compared at this many releases after its last use, and for longer only if few are.
constexpr int kReleasesUntilIdle = 16;
constexpr int kAlwaysCompared = 4;

class StoreFinder;

struct Finders {
  explicit Finders(const mpi::Runtime& /*runtime*/) {}

  List<StoreFinder> in_use;  // The least recently used first.
  ByteArray scratch{64 << 10};
  uint64_t calls = 0;
  uint64_t latest_access = 0;  // Among those.
  bool is_in_run = false;      // Whether that call followed another access.
  uint64_t deliveries = 0;     // Of accesses' results.
};

class StoreFinder : Pinned {
 public:
  explicit StoreFinder(osc::Exposure& exposure) : exposure_(exposure), memory_(exposure.memory()) {
    if (exposure.is_dynamic) {
      obstacle_ = "a dynamic window";
    } else if (memory_.size() > kLargestCopied) {
      obstacle_ = "a window over 1 MiB";
    } else if (!memory_.empty() && SearchesRaces(exposure)) {
      copy_.resize(memory_.size());
      credit_ = kFirstComparisons * std::ssize(memory_);
      ForEachReadablePart(
          [&](Bytes part, const std::byte* now) { CopyBytes(CopyOf(part), {now, part.size()}); });
      NoteUse();
    }
  }

  void GiveUp(const char* obstacle) {
    obstacle_ = obstacle;
    copy_ = {};
    link_.Unlink();
    NoteLimits();
  }

  void CompareForCall() {
    NoteUse();
    CompareAll();
  }

  // Results may have landed in the window since this call compared it.
  void CompareAgain() {
    if (deliveries_ != PerRuntime<Finders>::Get().deliveries) CompareAll();
  }

  void CompareAll() {
    if (copy_.empty() || !IsAlive(exposure_)) return;
    std::optional<Use> store;
    if (CanLoad()) {
      CompareInPlace(memory_, store);
    } else {
      ForEachReadablePart([&](Bytes part, const std::byte* now) { Compare(part, now, store); });
    }
    unseen_release_.reset();
    deliveries_ = PerRuntime<Finders>::Get().deliveries;
  }

  // With the number of windows that have been used since this one.
  void OnRelease(int newer) {
    if (is_in_fence || memchecker::Watching()) return;
    if (releases_ < kReleasesUntilIdle) {
      ++releases_;
    } else if (newer >= kAlwaysCompared) {
      if (!unseen_release_) unseen_release_ = Tick();
      was_idle_ = true;
      link_.Unlink();
      return;
    }
    const Finders& all = PerRuntime<Finders>::Get();
    const bool is_in_run = all.is_in_run && all.latest_access == all.calls &&
                           std::ssize(memory_) > kComparedPerRelease;
    credit_ += is_in_run ? kComparedInRun : kComparedPerRelease;
    if (credit_ >= std::ssize(memory_)) {
      credit_ -= std::ssize(memory_);
      CompareAll();
    } else if (!unseen_release_) {
      unseen_release_ = Tick();
    }
  }

  void OnAccess(std::span<const mpi::Blocks> places) {
    // Quicker to compare than to skip, and less than a page.
    constexpr mpi::Count kNarrowGap = 256;
    if (memchecker::Watching()) return;
    if (!std::exchange(was_accessed_, true)) NoteLimits();
    NoteUse();
    std::optional<Use> store;
    for (const mpi::Blocks& blocks : copy_.empty() ? places.first(0) : places) {
      if (std::abs(blocks.stride) <= blocks.size + kNarrowGap) {
        CompareInPlace(blocks.Span(), store);
      } else {
        blocks.ForEach([&](Bytes one) { CompareInPlace(one, store); });
      }
    }
  }

  // Through this window or another.
  void OnWrite(const mpi::Blocks& blocks) {
    if (copy_.empty()) return;
    const Bytes span = blocks.Span();
    if (!memchecker::Guarding() && memory_.begin() <= span.begin() && span.end() <= memory_.end()) {
      mpi::Blocks copies = blocks;
      copies.address += AddressOf(copy_.data()) - AddressOf(memory_.data());
      mpi::CopyBlocks(copies, blocks);
      return;
    }
    blocks.ForEach([&](Bytes range) {
      std::byte* const start = std::max(range.data(), memory_.data());
      std::byte* const end = std::min(std::to_address(range.end()), std::to_address(memory_.end()));
      if (start < end) memchecker::Peek({start, end}, CopyOf({start, end}));
    });
  }

  bool is_allocated = false;
  bool is_in_fence = false;  // The program has not run since the last comparison.
  bool is_after_fence = false;
  std::optional<Address> first_store;  // Since then.
  std::optional<bool> is_shared;

 private:
  void NoteUse() {
    releases_ = 0;
    link_.Unlink();
    if (!copy_.empty()) PerRuntime<Finders>::Get().in_use.PushBack(link_);
  }

  std::byte* CopyOf(Bytes range) { return &copy_[range.data() - memory_.data()]; }

  // Whether no page of it is protected or gone, and none can be before this call ends.
  bool CanLoad() {
    if (memchecker::Guarding() || memchecker::Watching()) return false;
    if (is_allocated && memory_.size() < PageSize()) return true;  // The program owns no page.
    const bool is_only_thread =
        mpi::runtime().thread_level == MPI_THREAD_SINGLE && current_call.frame != nullptr;
    if (!is_only_thread) return false;
    const uint64_t call = PerRuntime<Finders>::Get().calls;
    if (readable_in_call_ != call && IsReadable(memory_)) readable_in_call_ = call;
    return readable_in_call_ == call;
  }

  // The program may be storing meanwhile, so what differs is compared as a snapshot.
  void CompareInPlace(Bytes rest, std::optional<Use>& store) {
    std::array<std::byte, 4096> now;
    while (!rest.empty()) {
      const Bytes part = rest.first(std::min(now.size(), rest.size()));
      if (memchecker::Guarding() || std::memcmp(part.data(), CopyOf(part), part.size()) != 0) {
        memchecker::Peek(part, now.data());
        Compare(part, now.data(), store);
      }
      rest = rest.subspan(part.size());
    }
  }

  void ForEachReadablePart(FunctionRef<void(Bytes part, const std::byte* now)> visit) {
    const Bytes scratch = PerRuntime<Finders>::Get().scratch.bytes();
    for (size_t done = 0; done < memory_.size() && !copy_.empty();) {
      const Bytes part = memory_.subspan(done, std::min(scratch.size(), memory_.size() - done));
      const ssize_t size = ReadSafely(part, scratch.data());
      if (size < 0) GiveUp("a window, since the kernel forbids process_vm_readv");
      if (size > 0) visit(part.first(size), scratch.data());
      done += size > 0 ? size : PageSize() - AddressOf(part.data()) % PageSize();
    }
  }

  void Compare(Bytes part, const std::byte* now, std::optional<Use>& store) {
    std::byte* const before = CopyOf(part);
    if (std::memcmp(now, before, part.size()) == 0) return;
    const Address start = AddressOf(part.data());
    if (!first_store)
      first_store = start + (std::mismatch(now, now + part.size(), before).first - now);
    if (!memchecker::Watching()) {  // That sees each store, and only assertions need this.
      if (!store) store = NoteStore();
      RecordStore(exposure_, {start, start + part.size(), before, now}, *store);
    }
    CopyBytes(before, {now, part.size()});
  }

  Use NoteStore() {
    // It may have been made before the first release that had no comparison, but no earlier.
    const Moment moment = unseen_release_ ? *unseen_release_ : Tick();
    if (unseen_release_ && !std::exchange(has_vague_store_, true)) NoteLimits();
    return {.rank = mpi::runtime().job.rank(),
            .is_store = true,
            .stack = CurrentStack(),
            .completed = mpi::Make<Completion>(moment)};
  }

  void NoteLimits() const {
    if (!was_accessed_) return;
    const StackId created = TargetOf(exposure_).created;
    if (obstacle_ != nullptr)
      NoteUnchecked(
          Cat("races with the target's own stores to ", obstacle_, "; --races finds them"),
          created);
    if (has_vague_store_) {
      NoteUnchecked(Cat("races with the target's own stores to ",
                        was_idle_ ? "one of many windows that lay idle" : "a window over 4 KiB",
                        ", if it communicated in between; --races finds them"),
                    created);
    }
  }

  osc::Exposure& exposure_;
  const Bytes memory_;
  std::vector<std::byte> copy_;  // Empty if there is nothing to compare.
  const char* obstacle_ = nullptr;
  int64_t credit_ = 0;
  uint64_t readable_in_call_ = 0;
  uint64_t deliveries_ = 0;  // At its last comparison.
  std::optional<Moment> unseen_release_;
  int releases_ = 0;  // Since its last use.
  bool was_idle_ = false;
  bool has_vague_store_ = false;
  bool was_accessed_ = false;
  Link<StoreFinder> link_{this};
};

StoreFinder& FinderOf(osc::Exposure& exposure) {
  return exposure.annex->Get<StoreFinder>(exposure);
}

void OnWindow(osc::Window& win) {
  FinderOf(win.exposure()).is_allocated = win.memory.flavor() == MPI_WIN_FLAVOR_ALLOCATE;
  if (win.exposure().applies_accesses) return;
  const bool is_shared = win.memory.flavor() == MPI_WIN_FLAVOR_SHARED;
  FinderOf(win.exposure())
      .GiveUp(is_shared ? "a shared window" : "a window of the direct or RDMA engine");
}

void OnFenceLeft(osc::Window& win) {
  StoreFinder& finder = FinderOf(win.exposure());
  finder.is_in_fence = false;
  finder.is_after_fence = true;
  finder.first_store.reset();
}

[[gnu::constructor]] void Subscribe() {
  mpi::events::runtime_created.Subscribe(PerRuntime<Finders>::Create);
  osc::events::exposure_opened.Subscribe([](osc::Exposure& exposure) { FinderOf(exposure); });
  osc::events::window_created.Subscribe(OnWindow);
  mpi::events::call_admitted.Subscribe([] { ++PerRuntime<Finders>::Get().calls; });
  osc::events::operand_given.Subscribe([](osc::Window&, const mpi::ConstBuffer&) {
    Finders& all = PerRuntime<Finders>::Get();
    all.is_in_run = std::exchange(all.latest_access, all.calls) + 1 == all.calls;
  });
  osc::events::result_delivered.Subscribe([] { ++PerRuntime<Finders>::Get().deliveries; });
  releasing.Subscribe([] {
    const List<StoreFinder>& in_use = PerRuntime<Finders>::Get().in_use;
    if (in_use.empty()) return;
    int newer = 0;
    in_use.ForEach([&](const StoreFinder&) { ++newer; });
    in_use.ForEach([&](StoreFinder& one) { one.OnRelease(--newer); });
  });
  osc::events::fence_entered.Subscribe(
      [](osc::Window& win, int) { FinderOf(win.exposure()).CompareForCall(); });
  osc::events::fence_meeting.Subscribe([](osc::Window& win) {
    FinderOf(win.exposure()).CompareAgain();
    FinderOf(win.exposure()).is_in_fence = true;
  });
  osc::events::fence_left.Subscribe(OnFenceLeft);
  osc::events::posting.Subscribe(
      [](osc::Window& win, int) { FinderOf(win.exposure()).CompareForCall(); });
  osc::events::exposure_awaited.Subscribe([](osc::Window& win) {
    FinderOf(win.exposure()).CompareForCall();
    FinderOf(win.exposure()).is_after_fence = false;
  });
  access_entering.Subscribe([](const RemoteAccess& access) {
    // A relayed access may come before the window is ready.
    FinderOf(access.origin.exposure)
        .OnAccess(access.origin.exposure.applies_accesses ? access.places : access.places.first(0));
  });
  write_applied.Subscribe([](const RemoteAccess& access) {
    TargetOf(access.origin.exposure).ForEachSharer([&](const TargetWindow& window) {
      StoreFinder* finder = window.exposure.annex->Find<StoreFinder>();
      for (const mpi::Blocks& blocks : access.places) {
        if (finder != nullptr) finder->OnWrite(blocks);
      }
    });
  });
}

}  // namespace

std::optional<Address> StoreSinceFence(osc::Exposure& exposure) {
  StoreFinder& finder = FinderOf(exposure);
  finder.CompareAll();
  return finder.is_after_fence ? finder.first_store : std::nullopt;
}

bool IsSurelyOwnStore(osc::Exposure& exposure, Address byte) {
  std::optional<bool>& is_shared = FinderOf(exposure).is_shared;
  if (!is_shared) {
    is_shared = std::ranges::any_of(MemoryMapOf("self"), [&](const MappedRegion& region) {
      return region.is_shared && region.start <= byte && byte < region.end;
    });
    if (*is_shared)
      NoteUnchecked("races with stores to a window whose memory other processes share",
                    TargetOf(exposure).created);
  }
  return !*is_shared;
}

}  // namespace limpid::check::rma
