#include "check/signature.h"

#include <array>

#include "base/recent_keys.h"

namespace limpid::check {

using namespace mpi;

namespace {

struct SignatureHash {
  uint64_t value = 0;
  uint64_t scale = 1;
  bool has_untyped_bytes = false;
};

// A polynomial hash, so that sequences can be joined and repeated without walking them.
SignatureHash Join(const SignatureHash& a, const SignatureHash& b) {
  return {a.value * b.scale + b.value, a.scale * b.scale,
          a.has_untyped_bytes || b.has_untyped_bytes};
}

SignatureHash Repeat(SignatureHash unit, Count count) {
  SignatureHash all;
  for (; count != 0; count /= 2, unit = Join(unit, unit)) {
    if (count % 2 != 0) all = Join(all, unit);
  }
  return all;
}

SignatureHash Basic(uint64_t code, bool is_untyped) {
  constexpr uint64_t kBase = 0x9E3779B97F4A7C15;
  return {(code + 1) * kBase >> 7 | 1, kBase + 6, is_untyped};
}

const SignatureHash& Whole(const Datatype& type) {
  if (const auto* cached = type.annex->Find<SignatureHash>()) return *cached;
  SignatureHash hash;
  if (type.map().signature.empty() && type.size() != 0) {
    MPI_Datatype element = HandleOf(*type.map().element);
    hash = Basic(static_cast<uint64_t>(type.map().element->primitive()) * 64 + type.size(),
                 element == MPI_BYTE || element == MPI_PACKED);
  }
  for (const TypeMap::Part& part : type.map().signature)
    hash = Join(hash, Repeat(Whole(*part.type), part.count));
  return type.annex->Get<SignatureHash>(hash);
}

[[gnu::noinline]] SignatureHash Prefix(const Datatype& type, Count size) {
  if (size == 0) return {};
  SignatureHash hash = Repeat(Whole(type), size / type.size());
  size %= type.size();
  for (const TypeMap::Part& part : type.map().signature) {
    const Count taken = std::min(size, part.count * part.type->size());
    hash = Join(hash, Prefix(*part.type, taken));
    size -= taken;
    if (size == 0) break;
  }
  // It ends inside a basic type.
  return size == 0 ? hash : Join(hash, Basic(UINT32_MAX, Whole(type).has_untyped_bytes));
}

// Most programs use a few sizes of a few types, again and again.
struct Remembered {
  uint64_t type_id;
  Signature signature;
};
constinit std::array<Remembered, 64> remembered{};

uint32_t ElementOf(const ConstBuffer& buffer) {
  const Datatype* element = buffer.size() == 0 ? nullptr : buffer.type().map().element;
  return element != nullptr && element->is_predefined() ? HandleTable::HandleOf(*element) : 0;
}

}  // namespace

Signature Signature::Of(const ConstBuffer& buffer, Count size) {
  if (size == 0) return {};
  const uint64_t type_id = buffer.type().id();
  Remembered& known = remembered[(KeyOf(type_id, size) >> 32) % remembered.size()];
  if (known.type_id != type_id || known.signature.size != size) {
    const SignatureHash hash = Prefix(buffer.type(), size);
    known = {type_id, {hash.value, size, ElementOf(buffer), hash.has_untyped_bytes}};
  }
  return known.signature;
}

Signature Signature::Of(std::span<const Buffer> buffers) {
  if (buffers.size() == 1) return Of(buffers.front());
  Signature all{};
  SignatureHash hash;
  for (const Buffer& buffer : buffers) {
    if (buffer.size() == 0) continue;
    hash = Join(hash, Prefix(buffer.type(), buffer.size()));
    all = {hash.value, all.size + buffer.size(), ElementOf(buffer), hash.has_untyped_bytes};
  }
  return all;
}

std::string Signature::Describe() const {
  const Datatype* type = Find<Datatype>(HandleCast<MPI_Datatype>(element));
  if (type == nullptr) return Cat(Plural(size, "byte"), size == 0 ? "" : " of mixed types");
  if (size % type->size() != 0) return Cat(Plural(size, "byte"), " as ", type->Describe());
  return Cat(size / type->size(), " x ", type->Describe());
}

bool Signature::Matches(const Signature& other) const {
  const auto packed = HandleCast<uint32_t>(MPI_PACKED);
  return size == 0 || other.size == 0 || hash == other.hash || element == packed ||
         other.element == packed;
}

}  // namespace limpid::check
