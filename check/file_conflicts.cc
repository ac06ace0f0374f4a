// Outside atomic mode, two ranks' accesses to a byte of a file conflict if one writes, unless
// MPI_File_sync, some communication and MPI_File_sync again lie between them. At each sync, rank 0
// of the file compares what all have done.

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "check/peer_stacks.h"
#include "mpi/coll/internal.h"
#include "mpi/events/files.h"
#include "mpi/io/file.h"
#include "osc/events.h"

namespace limpid::check {
namespace {

using namespace mpi;

struct Extent {
  auto Kinship() const { return std::tuple(rank, stack, is_write); }

  Count start;
  Count end;
  StackId stack;
  int32_t rank;  // Of the file.
  int32_t is_write;
  int32_t is_old;  // From before the latest sync.
};

// This rank's calls that may have told it of another's progress, while any file has a log.
uint64_t contacts = 0;
int open_logs = 0;

struct Log : Pinned {
  Log() { ++open_logs; }
  ~Log() { --open_logs; }

  std::vector<Extent> own;
  bool is_full = false;
  uint64_t contacts_at_sync = contacts;
  std::vector<Extent> unordered;  // At rank 0: what the next accesses may still conflict with.
};

constexpr size_t kMostExtents = 1 << 21;  // Of all ranks.

bool IsWatched(const File& file) {
  return file.comm().size() > 1 && !file.Has(MPI_MODE_RDONLY) && file.storage.has_contents();
}

bool Extend(Extent& last, const Extent& next) {
  if (last.Kinship() != next.Kinship() || next.start < last.start || next.start > last.end)
    return false;
  last.end = std::max(last.end, next.end);
  return true;
}

void Compact(std::vector<Extent>& extents) {
  std::ranges::sort(extents, {},
                    [](const Extent& each) { return std::pair(each.Kinship(), each.start); });
  std::vector<Extent> joined;
  for (const Extent& extent : extents) {
    if (joined.empty() || !Extend(joined.back(), extent)) joined.push_back(extent);
  }
  extents = std::move(joined);
}

void OnAccess(File& file, Count start, Count size, bool is_write) {
  if (!IsWatched(file) || file.is_atomic || size == 0) return;
  Log& log = file.annex->Get<Log>();
  if (log.is_full) return;
  const StackId stack = Export(file.comm().group().Process(0), CurrentStack());
  const size_t most = kMostExtents / file.comm().size();
  file.view.ForEachPiece(start, size, [&](const io::Piece& piece) {
    const Extent extent{piece.offset, piece.end(), stack, file.comm().rank(), is_write, 0};
    if (log.is_full || (!log.own.empty() && Extend(log.own.back(), extent))) return;
    log.own.push_back(extent);
    if (log.own.size() < most) return;
    Compact(log.own);
    log.is_full = log.own.size() > most / 2;
  });
  if (log.is_full)
    NoteUnchecked(Cat("conflicts in a file past ", most / 2, " pieces between two syncs"), stack);
}

void ReportConflict(const File& file, const Extent& a, const Extent& b) {
  const auto step = [&](const Extent& extent) {
    return Finding::Step{extent.is_write != 0 ? "wrote" : "read",
                         extent.rank == 0
                             ? SiteOf(extent.stack)
                             : SiteOfPeer(file.comm().group().Process(extent.rank), extent.stack)};
  };
  const bool is_in_order = std::pair(-a.is_write, a.rank) < std::pair(-b.is_write, b.rank);
  Report({Kind::kFileConflict,
          Cat("two ranks' accesses conflict at byte ", b.start, " of ", file.Describe()),
          {step(is_in_order ? a : b), step(is_in_order ? b : a)}});
}

// Of the extents so far, the one that reaches furthest, and the furthest of another rank.
class Furthest {
 public:
  void Add(const Extent& extent) {
    if (first_ == nullptr || extent.end > first_->end) {
      if (first_ != nullptr && first_->rank != extent.rank) second_ = first_;
      first_ = &extent;
    } else if (extent.rank != first_->rank && (second_ == nullptr || extent.end > second_->end)) {
      second_ = &extent;
    }
  }

  const Extent* Meeting(const Extent& next) const {
    const Extent* other = first_ != nullptr && first_->rank == next.rank ? second_ : first_;
    return other != nullptr && other->end > next.start ? other : nullptr;
  }

 private:
  const Extent* first_ = nullptr;
  const Extent* second_ = nullptr;
};

void FindConflicts(const File& file, std::vector<Extent>& extents) {
  std::ranges::sort(extents, {}, &Extent::start);
  std::array<std::array<Furthest, 2>, 2> furthest;  // By is_old and is_write.
  for (const Extent& extent : extents) {
    for (int is_old = 0; is_old <= 1 - extent.is_old; ++is_old) {
      for (int is_write = 1 - extent.is_write; is_write <= 1; ++is_write) {
        if (const Extent* other = furthest[is_old][is_write].Meeting(extent))
          ReportConflict(file, *other, extent);
      }
    }
    furthest[extent.is_old][extent.is_write].Add(extent);
  }
}

void OnSync(File& file) {
  if (!IsWatched(file)) return;
  Log& log = file.annex->Get<Log>();
  std::vector<coll::Parcel> parcels(file.comm().size());
  coll::Append(parcels[0], std::exchange(log.contacts_at_sync, contacts) - contacts);
  for (const Extent& extent : std::exchange(log.own, {})) coll::Append(parcels[0], extent);
  log.is_full = false;
  parcels = coll::ExchangeParcels(file.comm(), parcels);
  if (file.comm().rank() != 0) return;

  bool has_contact = false;
  for (const coll::Parcel& parcel : parcels) {
    btl::Reader reader(parcel);
    has_contact = reader.Read<uint64_t>() != 0 || has_contact;
    while (!reader.empty()) log.unordered.push_back(reader.Read<Extent>());
  }
  FindConflicts(file, log.unordered);
  if (has_contact || log.unordered.size() > kMostExtents)
    std::erase_if(log.unordered, [](const Extent& extent) { return extent.is_old != 0; });
  for (Extent& extent : log.unordered) extent.is_old = 1;
  Compact(log.unordered);
}

void NoteContact() {
  if (open_logs != 0 && !std::string_view(current_call.function).starts_with("MPI_File_sync"))
    ++contacts;
}

[[gnu::constructor]] void Subscribe() {
  events::file_accessed.Subscribe(OnAccess);
  events::file_synchronizing.Subscribe(OnSync);
  events::message_delivered.Subscribe([](const events::Delivery&) { NoteContact(); });
  events::message_probed.Subscribe([](const pml::Offer&) { NoteContact(); });
  events::run_delivered.Subscribe([](Schedule&, bool) { NoteContact(); });
  osc::events::passive_step.Subscribe([](osc::Window&) { NoteContact(); });
  osc::events::access_issued.Subscribe([](osc::Window&, const osc::Access&) { NoteContact(); });
}

}  // namespace
}  // namespace limpid::check
