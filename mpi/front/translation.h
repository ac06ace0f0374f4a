#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>

namespace limpid::front {

// A handle, a constant or an address, of any ABI.
using Word = intptr_t;

// Between one class of another ABI's values and the library's, called the core.
class Translation {
 public:
  // What becomes of a value that is no constant.
  enum class Rule : uint8_t {
    kChoice,     // It stays, unless the core would take it for a constant.
    kAddress,    // It stays.
    kFlags,      // Each bit is a constant.
    kHandle,     // It bears a mark.
    kErrorCode,  // It keeps its distance from MPI_ERR_LASTCODE.
    kIndex,      // It counts from `mark`.
  };
  struct Pair {
    Word foreign;
    Word core;
  };
  struct Form {
    bool is_wide;
    int shift;
    Word mark;
  };

  // No call of the core accepts or returns it.
  static constexpr Word kInvalid = INT32_MIN + 2;

  // Of pairs that share a value, the first counts.
  Translation(Rule rule, Form form, std::span<const Pair> pairs);

  // Of an int, the upper half may be anything.
  Word ToCore(Word foreign) const;
  Word FromCore(Word core) const;

  // For an argument that may be of no significance, and never set. The core reports it if it is.
  Word ToCoreIfDefined(Word foreign) const;

  Word Load(const void* array, size_t index = 0) const {
    return form_.is_wide ? static_cast<const Word*>(array)[index]
                         : static_cast<const int*>(array)[index];
  }
  void Store(void* array, size_t index, Word foreign) const {
    if (form_.is_wide) {
      static_cast<Word*>(array)[index] = foreign;
    } else {
      static_cast<int*>(array)[index] = static_cast<int>(foreign);
    }
  }

 private:
  static uint8_t Hash(Word foreign) {
    return static_cast<uint64_t>(foreign) * 0x9E3779B97F4A7C15 >> 56;
  }
  Word Sized(Word foreign) const { return form_.is_wide ? foreign : static_cast<int>(foreign); }
  const Pair* FindCore(Word core) const;
  Word OtherToCore(Word foreign) const;
  Word TranslateFlags(Word flags, Word Pair::* from, Word Pair::* to) const;

  Rule rule_;
  Form form_;
  std::span<const Pair> pairs_;
  Word lowest_core_ = INTPTR_MAX;
  Word highest_core_ = INTPTR_MIN;
  // No constant lies outside these: of that ABI, or for Rule::kChoice of either.
  Word lowest_ = INTPTR_MAX;
  Word highest_ = INTPTR_MIN;
  Word foreign_last_code_ = 0;
  std::array<uint8_t, 256> slots_{};  // By Hash: 1 more than an index into `pairs_`.
};

}  // namespace limpid::front
