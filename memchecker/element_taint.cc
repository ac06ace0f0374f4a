#include "memchecker/element_taint.h"

#include <algorithm>
#include <array>

#include "memchecker/shadow.h"

namespace limpid::memchecker {
namespace {

constexpr size_t kBatchSize = 2048;

// A defined copy of some bytes, and the shadow that they had.
struct Operand {
  explicit Operand(ConstBytes original) : bytes(storage.data(), original.size()) {
    CopyBytes(bytes.data(), original);
    ReadShadow(bytes, bits.data());
    MarkDefined(bytes);
  }

  std::array<std::byte, kBatchSize> storage;
  std::array<std::byte, kBatchSize> bits;
  Bytes bytes;
};

}  // namespace

void CombineElements(ConstBytes left, ConstBytes right, Bytes out, size_t element_size,
                     FunctionRef<bool(size_t)> is_padding,
                     FunctionRef<void(ConstBytes, ConstBytes, Bytes)> combine) {
  if (IsDefined(left) && IsDefined(right)) {
    combine(left, right, out);
    return;
  }
  const size_t batch = kBatchSize / element_size * element_size;
  for (size_t done = 0; done < out.size(); done += batch) {
    const size_t size = std::min(batch, out.size() - done);
    const Operand first(left.subspan(done, size));
    Operand result(right.subspan(done, size));
    combine(first.bytes, result.bytes, result.bytes);
    for (size_t element = 0; element < size; element += element_size) {
      bool undefined = false;
      for (size_t i = 0; i < element_size && !undefined; ++i) {
        undefined =
            (first.bits[element + i] | result.bits[element + i]) != std::byte{0} && !is_padding(i);
      }
      std::memset(&result.bits[element], undefined ? 0xFF : 0, element_size);
    }
    WriteShadow(result.bytes, result.bits.data());
    CopyBytes(out.data() + done, result.bytes);
  }
}

}  // namespace limpid::memchecker
