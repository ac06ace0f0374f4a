#include "mpi/io/aggregation.h"

#include <algorithm>
#include <bit>

namespace limpid::mpi::io {
namespace {

constexpr Count kLargestMeanPiece = 32 << 10;
constexpr size_t kMostRuns = 1 << 24;  // Of one rank; their list takes memory.
constexpr Count kSparsest = 64;        // Of the span over the data; rounds cover the span.
constexpr Count kDenseToRead = 4;      // Then reading the gaps too costs less than the messages.

struct Summary {
  Bounds span;
  Count size;
  Count pieces;  // -1 if this rank objects.
  Count file_size;
  Count window_size;
  Count aggregators;
};

Count Hint(const File& file, const char* key) {
  return ParseInteger(*file.hints.Find(key)).value_or(1);
}

Count StartOf(const Blocks& run) { return static_cast<Count>(run.address); }
Count EndOf(const Blocks& run) { return static_cast<Count>(run.At(run.count - 1)) + run.size; }

// A parcel has the number of its runs, those, and for a write their data.
struct Contents {
  explicit Contents(Bytes parcel) {
    if (parcel.empty()) return;
    runs = {reinterpret_cast<const Blocks*>(&parcel[sizeof(Count)]),
            static_cast<size_t>(btl::Reader(parcel).Read<Count>())};
    data = parcel.subspan(sizeof(Count) + runs.size_bytes());
  }

  std::span<const Blocks> runs;
  Bytes data;
};

Count SizeOf(std::span<const Blocks> runs) {
  Count size = 0;
  for (const Blocks& run : runs) size += run.count * run.size;
  return size;
}

// Of all the runs.
std::optional<Bounds> SpanOf(std::vector<coll::Parcel>& parcels) {
  std::optional<Bounds> span;
  for (coll::Parcel& parcel : parcels) {
    if (const std::span runs = Contents(parcel).runs; !runs.empty()) {
      const Bounds one{StartOf(runs.front()), EndOf(runs.back())};
      span = span.value_or(one).Including(one);
    }
  }
  return span;
}

// Gives each run as it lies in `window`, which starts at `offset` of the file, and in `packed`.
void ForEachRun(std::span<const Blocks> runs, Bytes window, Count offset, const std::byte* packed,
                FunctionRef<void(const Blocks& in_window, const Blocks& packed)> visit) {
  for (Blocks run : runs) {
    run.address += AddressOf(window.data()) - offset;
    visit(run, run.PackedAt(packed));
    packed += run.count * run.size;
  }
}

}  // namespace

std::optional<Aggregation> Aggregation::Plan(File& file, Count start, Count size, bool writes) {
  // One piece for each rank needs no plan, though the checks want to see all ranks make the call.
  if (file.comm().size() == 1 || (!kChecked && !file.has_view_with_gaps)) return std::nullopt;
  std::vector<Blocks> runs;
  bool objects = file.is_atomic || !file.hints.IsTrue("collective_buffering");
  Summary own{};
  try {
    file.view.ForEachRun(start, objects ? 0 : size, [&](const Blocks& run) {
      objects = objects || runs.size() == kMostRuns || (run.count > 1 && run.stride < run.size) ||
                (!runs.empty() && StartOf(run) < EndOf(runs.back()));
      if (objects) return;
      own.pieces += run.count - (!runs.empty() && StartOf(run) == EndOf(runs.back()) ? 1 : 0);
      runs.push_back(run);
    });
    own.size = size;
    own.file_size = writes ? INT64_MAX : file.storage.Size();
    own.window_size = Hint(file, "cb_buffer_size");
    own.aggregators = Hint(file, "cb_nodes");
  } catch (const Error&) {
    objects = true;  // Its own access will raise it again, without keeping the others waiting.
  }
  if (!runs.empty()) own.span = {StartOf(runs.front()), EndOf(runs.back())};
  if (objects) own.pieces = -1;
  const std::vector<Summary> all = coll::Share(file.comm(), own);
  std::optional<Bounds> span;
  Summary total{};
  bool are_dense = true;
  for (const Summary& one : all) {
    if (one.pieces < 0) return std::nullopt;
    if (one.pieces != 0) span = span.value_or(one.span).Including(one.span);
    total.size += one.size;
    total.pieces += one.pieces;
    total.file_size = std::max(total.file_size, one.file_size);
    are_dense = are_dense && one.span.length() / kDenseToRead < std::max<Count>(one.size, 1);
  }
  if (!span || total.pieces <= std::ssize(all) || total.size / total.pieces > kLargestMeanPiece ||
      span->length() / kSparsest > total.size || (are_dense && !writes)) {
    return std::nullopt;
  }
  Aggregation plan(file, std::move(runs));
  plan.span_ = {span->low, std::min(span->high, total.file_size)};
  plan.aggregators_ = static_cast<int>(std::min(all[0].aggregators, std::ssize(all)));
  const auto share = RoundUp<Count>((span->length() - 1) / plan.aggregators_ + 1, 4096);
  plan.window_size_ = std::min(all[0].window_size, share);
  return plan;
}

void Aggregation::ForEachRound(FunctionRef<void(Count)> run) {
  for (Count start = span_.low; start < span_.high; start += aggregators_ * window_size_)
    run(start);
  coll::AllOrNone(file_.comm(), [&] {
    if (failure_) throw Error(*failure_);
  });
}

std::optional<Blocks> Aggregation::TakeRunBefore(Count end) {
  if (next_run_ == runs_.size()) return std::nullopt;
  Blocks& run = runs_[next_run_];
  const Count first = StartOf(run) + taken_of_piece_;
  if (first >= end) return std::nullopt;
  Blocks taken{static_cast<Address>(first), 1, run.stride,
               std::min(run.size - taken_of_piece_, end - first)};
  if (taken.size == run.size && run.count > 1)
    taken.count = std::min(run.count, (end - first - run.size) / run.stride + 1);
  taken_of_piece_ = (taken_of_piece_ + taken.size) % run.size;
  if (taken_of_piece_ == 0) run = run.Part(taken.count, run.count);
  if (run.count == 0) ++next_run_;
  return taken;
}

std::vector<coll::Parcel> Aggregation::TakePieces(Count round_start, bool writes) {
  std::vector<coll::Parcel> parcels(file_.comm().size());
  std::vector<Blocks> runs;
  for (Count window = 0; window < aggregators_; ++window, runs.clear()) {
    const Count end = std::min(round_start + (window + 1) * window_size_, span_.high);
    while (const std::optional<Blocks> run = TakeRunBefore(end)) runs.push_back(*run);
    if (runs.empty()) continue;
    // Spread over the ranks, and so over the hosts.
    coll::Parcel& parcel = parcels[window * file_.comm().size() / aggregators_];
    const ConstBytes list = std::as_bytes(std::span(runs));
    parcel.resize(sizeof(Count) + list.size() + (writes ? SizeOf(runs) : 0));
    CopyBytes(btl::WriteHeader(parcel.data(), Count{std::ssize(runs)}), list);
  }
  return parcels;
}

// The rounds go on after a failure, since the other ranks do not know of it yet.
void Aggregation::Attempt(FunctionRef<void()> action) {
  try {
    if (!failure_) action();
  } catch (const Error& error) {
    failure_ = error;
  }
}

void Aggregation::Write(const ConstBuffer& data) {
  Count total = 0;
  ForEachRound([&](Count round_start) {
    std::vector<coll::Parcel> parcels = TakePieces(round_start, true);
    for (coll::Parcel& parcel : parcels) {
      const Bytes room = Contents(parcel).data;
      data.Pack(std::exchange(total, total + std::ssize(room)), room);
    }
    parcels = coll::ExchangeParcels(file_.comm(), std::move(parcels));
    Attempt([&] { WriteWindow(parcels); });
  });
}

// Writes no byte that it was not given, so it needs neither a read nor a lock.
void Aggregation::WriteWindow(std::vector<coll::Parcel>& parcels) {
  const std::optional<Bounds> span = SpanOf(parcels);
  if (!span) return;
  Count edges = 0;
  for (coll::Parcel& parcel : parcels) {
    for (const Blocks& run : Contents(parcel).runs)
      edges |= (StartOf(run) - span->low) | run.size | (run.count > 1 ? run.stride : 0);
  }
  const int grain = std::countr_zero(static_cast<uint64_t>(edges));  // No piece splits one.
  if (std::ssize(file_.window.bytes()) < span->length()) file_.window = ByteArray(span->length());
  const ByteArray& window = file_.window;
  std::vector<char> is_given(span->length() >> grain);
  for (coll::Parcel& parcel : parcels) {
    const Contents contents(parcel);
    ForEachRun(contents.runs, window.bytes(), span->low, contents.data.data(),
               [&](const Blocks& to, const Blocks& from) {
                 CopyBlocks(to, from);
                 for (Count i = 0; i < to.count; ++i) {
                   char* const first = &is_given[(to.At(i) - AddressOf(window.data())) >> grain];
                   *first = 1;
                   if (to.size >> grain > 1) std::fill_n(first, to.size >> grain, 1);
                 }
               });
  }
  const std::string_view map(is_given.data(), is_given.size());
  for (size_t first = 0, end = 0; first < map.size(); first = map.find('\1', end)) {
    end = std::min(map.find('\0', first), map.size());
    file_.storage.WriteAt(span->low + static_cast<Count>(first << grain),
                          window.bytes().first(end << grain).subspan(first << grain));
  }
}

Count Aggregation::Read(const Buffer& data) {
  Count total = 0;
  ForEachRound([&](Count round_start) {
    std::vector<coll::Parcel> parcels =
        coll::ExchangeParcels(file_.comm(), TakePieces(round_start, false));
    ReadWindow(parcels);
    // The windows, and so the answers, are in the order of the ranks.
    for (const coll::Parcel& answer : coll::ExchangeParcels(file_.comm(), std::move(parcels))) {
      data.Unpack(total, answer);
      total += std::ssize(answer);
    }
  });
  return total;
}

// Replaces each list of runs by their data.
void Aggregation::ReadWindow(std::vector<coll::Parcel>& parcels) {
  const std::optional<Bounds> span = SpanOf(parcels);
  if (!span) return;
  coll::Parcel window(span->length());
  Attempt([&] {
    if (file_.storage.ReadAt(span->low, window) != span->length())
      Raise(MPI_ERR_IO, "'", file_.name, "' was cut short while it was read");
  });
  for (coll::Parcel& parcel : parcels) {
    const std::span runs = Contents(parcel).runs;
    coll::Parcel answer(SizeOf(runs));
    ForEachRun(runs, window, span->low, answer.data(),
               [](const Blocks& from, const Blocks& to) { CopyBlocks(to, from); });
    parcel = std::move(answer);
  }
}

}  // namespace limpid::mpi::io
