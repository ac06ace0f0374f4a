#include "mpi/io/aggregation.h"

#include <algorithm>

namespace limpid::mpi::io {
namespace {

constexpr Count kLargestMeanPiece = 32 << 10;
constexpr size_t kMostPieces = 1 << 24;  // Of one rank; their list takes memory.
constexpr Count kSparsest = 64;          // Of the span over the data; rounds cover the span.

struct Summary {
  Bounds span;
  Count size;
  Count pieces;  // -1 if this rank objects.
  Count file_size;
  Count window_size;
  Count aggregators;
};

// In a parcel. For a write, its data follows.
struct Extent {
  Count offset;
  Count size;
};

Count Hint(const File& file, const char* key) {
  return ParseInteger(*file.hints.Find(key)).value_or(1);
}

// Extends a parcel, and returns the new bytes.
Bytes Grow(coll::Parcel& parcel, Count size) {
  parcel.resize(parcel.size() + size);
  return Bytes(parcel).last(size);
}

}  // namespace

std::optional<Aggregation> Aggregation::Plan(File& file, Count start, Count size) {
  if (file.comm().size() == 1) return std::nullopt;
  std::vector<Piece> pieces;
  bool objects = file.is_atomic || !file.hints.IsTrue("collective_buffering");
  Summary own{};
  try {
    file.view.ForEachPiece(start, objects ? 0 : size, [&](const Piece& piece) {
      objects = objects || pieces.size() == kMostPieces ||
                (!pieces.empty() && piece.offset < pieces.back().end());
      if (!objects) pieces.push_back(piece);
    });
    own = {{},
           size,
           std::ssize(pieces),
           file.storage.Size(),
           Hint(file, "cb_buffer_size"),
           Hint(file, "cb_nodes")};
  } catch (const Error&) {
    objects = true;  // Its own access will raise it again, without keeping the others waiting.
  }
  if (!pieces.empty()) own.span = {pieces.front().offset, pieces.back().end()};
  if (objects) own.pieces = -1;

  const std::vector<Summary> all = coll::Share(file.comm(), own);
  std::optional<Bounds> span;
  Summary total{};
  for (const Summary& one : all) {
    if (one.pieces < 0) return std::nullopt;
    if (one.pieces != 0) span = span.value_or(one.span).Including(one.span);
    total.size += one.size;
    total.pieces += one.pieces;
    total.file_size = std::max(total.file_size, one.file_size);
  }
  if (!span || total.pieces <= std::ssize(all) || total.size / total.pieces > kLargestMeanPiece ||
      span->length() / kSparsest > total.size) {
    return std::nullopt;
  }
  Aggregation plan(file, std::move(pieces));
  plan.span_ = *span;
  plan.file_size_ = total.file_size;
  plan.aggregators_ = static_cast<int>(std::min(all[0].aggregators, std::ssize(all)));
  const Count share = RoundUp<Count>(span->length() / plan.aggregators_ + 1, 4096);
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

void Aggregation::TakePieces(Count round_start, FunctionRef<void(int, const Piece&)> visit) {
  while (next_piece_ < pieces_.size()) {
    Piece& piece = pieces_[next_piece_];
    const Count window = (piece.offset - round_start) / window_size_;
    if (window >= aggregators_) return;
    const Count size =
        std::min(piece.size, round_start + (window + 1) * window_size_ - piece.offset);
    // Spread over the ranks, and so over the hosts.
    visit(static_cast<int>(window * file_.comm().size() / aggregators_),
          {piece.offset, size, piece.packed_offset});
    piece = {piece.offset + size, piece.size - size, piece.packed_offset + size};
    if (piece.size == 0) ++next_piece_;
  }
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
  ForEachRound([&](Count round_start) {
    std::vector<coll::Parcel> parcels(file_.comm().size());
    TakePieces(round_start, [&](int aggregator, const Piece& piece) {
      coll::Append(parcels[aggregator], Extent{piece.offset, piece.size});
      data.Pack(piece.packed_offset, Grow(parcels[aggregator], piece.size));
    });
    parcels = coll::ExchangeParcels(file_.comm(), parcels);
    Attempt([&] { WriteWindow(parcels); });
  });
}

// Writes no byte that it was not given, so it needs neither a read nor a lock.
void Aggregation::WriteWindow(const std::vector<coll::Parcel>& parcels) {
  const ByteArray window(window_size_);
  const auto place = [&](const Extent& extent) {
    return window.bytes().subspan((extent.offset - span_.low) % window_size_, extent.size);
  };
  std::vector<Extent> extents;
  for (const coll::Parcel& parcel : parcels) {
    for (btl::Reader reader(parcel); !reader.empty();) {
      const Extent& extent = extents.emplace_back(reader.Read<Extent>());
      CopyBytes(place(extent).data(), reader.Take(extent.size));
    }
  }
  std::ranges::sort(extents, {}, &Extent::offset);
  for (auto next = extents.begin(); next != extents.end();) {
    Extent run = *next;
    for (; next != extents.end() && next->offset <= run.offset + run.size; ++next)
      run.size = std::max(run.size, next->offset + next->size - run.offset);
    file_.storage.WriteAt(run.offset, place(run));
  }
}

Count Aggregation::Read(const Buffer& data) {
  std::erase_if(pieces_, [&](const Piece& piece) { return piece.offset >= file_size_; });
  if (!pieces_.empty())
    pieces_.back().size = std::min(pieces_.back().size, file_size_ - pieces_.back().offset);
  span_.high = std::min(span_.high, file_size_);
  Count total = 0;
  ForEachRound([&](Count round_start) {
    std::vector<coll::Parcel> parcels(file_.comm().size());
    TakePieces(round_start, [&](int aggregator, const Piece& piece) {
      coll::Append(parcels[aggregator], Extent{piece.offset, piece.size});
    });
    parcels = coll::ExchangeParcels(file_.comm(), parcels);
    ReadWindow(parcels);
    // The windows, and so the answers, are in the order of the ranks.
    for (const coll::Parcel& answer : coll::ExchangeParcels(file_.comm(), parcels)) {
      data.Unpack(total, answer);
      total += std::ssize(answer);
    }
  });
  return total;
}

// Replaces each list of extents by their data.
void Aggregation::ReadWindow(std::vector<coll::Parcel>& parcels) {
  std::optional<Bounds> wanted;
  for (const coll::Parcel& parcel : parcels) {
    for (btl::Reader reader(parcel); !reader.empty();) {
      const auto [offset, size] = reader.Read<Extent>();
      wanted = wanted.value_or(Bounds{offset, offset}).Including({offset, offset + size});
    }
  }
  if (!wanted) return;
  coll::Parcel window(wanted->length());
  Attempt([&] {
    if (file_.storage.ReadAt(wanted->low, window) != wanted->length())
      Raise(MPI_ERR_IO, "'", file_.name, "' was cut short while it was read");
  });
  for (coll::Parcel& parcel : parcels) {
    const coll::Parcel extents = std::exchange(parcel, {});
    for (btl::Reader reader(extents); !reader.empty();) {
      const auto [offset, size] = reader.Read<Extent>();
      CopyBytes(Grow(parcel, size).data(), Bytes(window).subspan(offset - wanted->low, size));
    }
  }
}

}  // namespace limpid::mpi::io
