#pragma once

#include "base/bytes.h"
#include "mpi/datatype/datatype.h"

namespace limpid::mpi {

// `count` copies of a datatype at an address. Offsets into it count packed bytes. It does not keep
// the datatype alive.
class ConstBuffer {
 public:
  ConstBuffer() = default;
  ConstBuffer(Address address, Count count, Datatype& type)
      : address_(address), count_(count), size_(count * type.size()), type_(&type) {}
  explicit ConstBuffer(ConstBytes bytes)
      : ConstBuffer(AddressOf(bytes.data()), static_cast<Count>(bytes.size()), Datatype::Byte()) {}

  Address address() const { return address_; }
  Count count() const { return count_; }
  Count size() const { return size_; }
  Datatype& type() const { return *type_; }

  bool is_contiguous() const { return size_ == 0 || type_->IsContiguous(count_); }

  // Of a contiguous buffer that is not empty.
  std::byte* first_byte() const { return PointerTo(address_ + type_->true_bounds().low); }

  // From its lowest byte to its highest. If it is contiguous, these are its packed bytes.
  Bytes Span() const {
    if (size_ == 0) return {};
    Bounds bounds = type_->true_bounds();
    if (is_contiguous()) return BytesAt(address_ + bounds.low, size_);
    bounds = bounds.Repeated(0, count_, type_->extent());
    return BytesAt(address_ + bounds.low, bounds.length());
  }

  [[gnu::always_inline]] void Pack(Count offset, Bytes out) const {
    if (out.empty()) return;
    if (type_->IsContiguous(count_)) [[likely]] {
      CopyPacked(out.data(), {first_byte() + offset, out.size()});
    } else {
      ConstBuffer(*this).PackStrided(offset, out);  // Lets the original stay in registers.
    }
  }

  // Visits the contiguous ranges that hold `length` packed bytes from `offset` on.
  void ForEachRange(Count offset, Count length, FunctionRef<void(Bytes)> visit) const;

  // The same, in runs of equal blocks.
  void Walk(Count offset, Count length, FunctionRef<void(const Blocks&)> visit) const {
    if (length != 0 && is_contiguous()) {
      visit(Blocks::Of(BytesAt(address_ + type_->true_bounds().low + offset, length)));
    } else {
      type_->layout().Walk(address_, count_, type_->extent(), offset, length, visit);
    }
  }

 protected:
  // Valgrind checks a call of memcpy as a whole.
  [[gnu::always_inline]] static void CopyPacked(std::byte* to, ConstBytes from) {
    kChecked ? CopyBytes(to, from) : CopyFewBytes(to, from);
  }

 private:
  void PackStrided(Count offset, Bytes out) const;

  Address address_ = 0;
  Count count_ = 0;
  Count size_ = 0;
  Datatype* type_ = nullptr;
};

class Buffer : public ConstBuffer {
 public:
  Buffer() = default;
  Buffer(Address address, Count count, Datatype& type) : ConstBuffer(address, count, type) {}
  explicit Buffer(Bytes bytes) : ConstBuffer(bytes) {}

  void Unpack(Count offset, ConstBytes in) const {
    if (in.empty()) return;
    if (type().IsContiguous(count())) [[likely]] {
      CopyPacked(first_byte() + offset, in);
    } else {
      UnpackStrided(offset, in);
    }
  }

  // One of `blocks` equal parts.
  Buffer Block(Count index, Count blocks) const {
    const Count each = count() / blocks;
    return {address() + index * each * type().extent(), each, type()};
  }

  // Copies all of `source`, which is no larger.
  void CopyFrom(const ConstBuffer& source) const;

 private:
  void UnpackStrided(Count offset, ConstBytes in) const;
};

}  // namespace limpid::mpi
