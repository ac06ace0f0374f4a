#pragma once

#include <array>
#include <vector>

#include "base/build.h"
#include "btl/wire.h"

namespace limpid::mpi::pml {

struct LabelContents {
  static constexpr size_t kMostWords = 512;

  std::array<std::byte, 40> head{};
  std::vector<uint32_t> words;
};

// What the listeners to events send along with a message. The protocol only carries it. In the
// optimized build it is nothing, in memory or on the wire.
class Label : public CheckedOnly<LabelContents> {
 public:
  static constexpr size_t kFixedSize = sizeof(LabelContents::head) + sizeof(uint32_t);
  static constexpr size_t kMaxWireSize =
      kChecked ? kFixedSize + LabelContents::kMostWords * sizeof(uint32_t) : 0;

  size_t wire_size() const {
    if constexpr (kChecked) return kFixedSize + (*this)->words.size() * sizeof(uint32_t);
    return 0;
  }

  std::byte* Write(std::byte* to) const {
    if constexpr (kChecked) {
      const auto& [head, words] = **this;
      const Fixed fixed{head, static_cast<uint32_t>(words.size())};
      CopyBytes(btl::WriteHeader(to, fixed), std::as_bytes(std::span(words)));
    }
    return to + wire_size();
  }

  void Read([[maybe_unused]] btl::Reader& reader) {
    if constexpr (kChecked) {
      const auto fixed = reader.Read<Fixed>();
      if (fixed.words > LabelContents::kMostWords) Fail("a label is too long");
      const ConstBytes bytes = reader.Take(fixed.words * sizeof(uint32_t));
      (*this)->head = fixed.head;
      (*this)->words.resize(fixed.words);
      CopyBytes(reinterpret_cast<std::byte*>((*this)->words.data()), bytes);
    }
  }

 private:
  struct Fixed {
    decltype(LabelContents::head) head;
    uint32_t words;
  };
};

}  // namespace limpid::mpi::pml
