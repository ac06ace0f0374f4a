#include "mpi/io/direct_access.h"

#include <algorithm>
#include <optional>

namespace limpid::mpi::io {
namespace {

constexpr Count kLargestCopy = 1 << 20;
// Reading a gap of this size costs less than another system call.
constexpr Count kLargestReadGap = 4096;

void LockIfAtomic(File& file, Count start, Count size, bool writes,
                  std::optional<Storage::RangeLock>& lock) {
  if (!file.is_atomic) return;
  std::optional<Bounds> range;
  file.view.ForEachPiece(start, size, [&](const Piece& piece) {
    const Bounds one{piece.offset, piece.end()};
    range = range.value_or(one).Including(one);
  });
  if (range) lock.emplace(file.storage, *range, writes);
}

// Visits pieces that are small enough to copy, unless the data is contiguous and needs no copy.
void ForEachPart(const View& view, Count start, const ConstBuffer& data,
                 FunctionRef<void(const Piece&)> visit) {
  view.ForEachPiece(start, data.size(), [&](const Piece& piece) {
    const Count step = data.is_contiguous() ? piece.size : kLargestCopy;
    for (Count done = 0; done < piece.size; done += step)
      visit({piece.offset + done, std::min(step, piece.size - done), piece.packed_offset + done});
  });
}

// Reads pieces that lie close together with one system call.
class Sieve {
 public:
  Sieve(const Storage& storage, const Buffer& data) : storage_(storage), data_(data) {}

  void Add(const Piece& piece) {
    if (!pieces_.empty() && (piece.offset < pieces_.back().end() ||
                             piece.offset - pieces_.back().end() > kLargestReadGap ||
                             piece.end() - pieces_.front().offset > kLargestCopy)) {
      Read();
    }
    pieces_.push_back(piece);
  }

  // Returns the bytes so far.
  Count Read() {
    if (pieces_.empty()) return total_;
    const Piece& first = pieces_.front();
    if (total_ != first.packed_offset) {
      // The file has ended.
    } else if (pieces_.size() == 1 && data_.is_contiguous()) {
      total_ += storage_.ReadAt(first.offset, data_.Span().subspan(total_, first.size));
    } else {
      const ByteArray copy(pieces_.back().end() - first.offset);
      const ConstBytes got = copy.bytes().first(storage_.ReadAt(first.offset, copy.bytes()));
      for (const Piece& piece : pieces_) {
        const ConstBytes rest = got.subspan(std::min(piece.offset - first.offset, std::ssize(got)));
        const ConstBytes part = rest.first(std::min(piece.size, std::ssize(rest)));
        data_.Unpack(total_, part);
        total_ += std::ssize(part);
      }
    }
    pieces_.clear();
    return total_;
  }

 private:
  const Storage& storage_;
  const Buffer& data_;
  std::vector<Piece> pieces_;
  Count total_ = 0;
};

std::optional<Blocks> OneDenseRun(const View& view, Count start, Count size) {
  Blocks only{};
  Count runs = 0;
  view.ForEachRun(start, size, [&](const Blocks& run) {
    only = run;
    ++runs;
  });
  const bool is_dense = only.count > 1 && only.stride > only.size && only.stride <= kLargestReadGap;
  return runs == 1 && is_dense ? std::optional(only) : std::nullopt;
}

// As a Sieve does, with no step for each piece.
Count ReadRun(const Storage& storage, const Blocks& run, const Buffer& data) {
  constexpr Count kCached = 128 << 10;
  const Count each = std::min(run.count, kCached / run.stride);
  const ByteArray copy(each * run.stride);
  const ByteArray packed(data.is_contiguous() ? 0 : each * run.size);
  Count total = 0;
  for (Count done = 0; done < run.count && total == done * run.size; done += each) {
    const Blocks some = run.Part(done, each);
    const Count got = storage.ReadAt(static_cast<Count>(some.address),
                                     copy.bytes().first((some.count - 1) * run.stride + run.size));
    const Count whole = got / run.stride;
    const Count rest = std::min(got % run.stride, run.size);
    std::byte* const out = data.is_contiguous() ? data.first_byte() + total : packed.data();
    const Blocks read{AddressOf(copy.data()), whole, run.stride, run.size};
    CopyBlocks(read.PackedAt(out), read);
    CopyBytes(out + whole * run.size, copy.bytes().subspan(whole * run.stride, rest));
    if (!data.is_contiguous()) data.Unpack(total, {out, out + whole * run.size + rest});
    total += whole * run.size + rest;
  }
  return total;
}

}  // namespace

void WriteDirectly(File& file, Count start, const ConstBuffer& data) {
  std::optional<Storage::RangeLock> lock;
  LockIfAtomic(file, start, data.size(), true, lock);
  const ByteArray copy(data.is_contiguous() ? 0 : std::min(kLargestCopy, data.size()));
  ForEachPart(file.view, start, data, [&](const Piece& piece) {
    const Bytes bytes = data.is_contiguous() ? data.Span().subspan(piece.packed_offset, piece.size)
                                             : copy.bytes().first(piece.size);
    if (!data.is_contiguous()) data.Pack(piece.packed_offset, bytes);
    file.storage.WriteAt(piece.offset, bytes);
  });
}

Count ReadDirectly(File& file, Count start, const Buffer& data) {
  std::optional<Storage::RangeLock> lock;
  LockIfAtomic(file, start, data.size(), false, lock);
  if (const std::optional<Blocks> run = OneDenseRun(file.view, start, data.size()))
    return ReadRun(file.storage, *run, data);
  Sieve sieve(file.storage, data);
  ForEachPart(file.view, start, data, [&](const Piece& piece) { sieve.Add(piece); });
  return sieve.Read();
}

}  // namespace limpid::mpi::io
