#pragma once

#include <bit>
#include <cstdint>

namespace limpid::mpi {

// IEEE's binary16, which not every compiler has. It computes as a float, and rounds to even.
class Half {
 public:
  Half() = default;
  Half(float value) {
    const auto all = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = all & ~kFloatSign;
    if (magnitude >= kFirstTooLarge) {
      bits_ = magnitude > kFloatInfinity ? kInfinity | 0x200 : kInfinity;
    } else if (magnitude < kSmallestNormal) {
      // Beside one half, a float's last place is that of a subnormal number.
      bits_ =
          static_cast<uint16_t>(std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F));
    } else {
      const uint32_t rounded = magnitude - kRebias + 0xFFF + (magnitude >> kDropped & 1);
      bits_ = static_cast<uint16_t>(rounded >> kDropped);
    }
    bits_ |= (all & kFloatSign) >> 16;
  }

  operator float() const {
    const uint32_t magnitude = bits_ & 0x7FFFU;
    const float size =
        magnitude >= kInfinity ? std::bit_cast<float>(kFloatInfinity | magnitude << kDropped)
        : magnitude < 0x400    ? static_cast<float>(magnitude) * 0x1p-24F
                               : std::bit_cast<float>((magnitude << kDropped) + kRebias);
    return bits_ == magnitude ? size : -size;
  }

 private:
  static constexpr int kDropped = 13;  // Of a float's digits.
  static constexpr uint32_t kRebias = (127 - 15) << 23;
  static constexpr uint32_t kFloatSign = 1U << 31;
  static constexpr uint32_t kFloatInfinity = 0xFFU << 23;
  static constexpr uint32_t kFirstTooLarge = (127 + 16) << 23;
  static constexpr uint32_t kSmallestNormal = (127 - 14) << 23;
  static constexpr uint16_t kInfinity = 0x7C00;

  uint16_t bits_;
};

}  // namespace limpid::mpi
