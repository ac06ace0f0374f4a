#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "diag/call_site.h"
#include "job/pmi_message.h"

namespace limpid {

// One thing that would have to happen before another if no send were buffered and every collective
// synchronized. The launcher seeks cycles among these.
struct Dependence {
  struct Point {
    // A point's thread is in the bits of its position from this one up.
    static constexpr int kThreadShift = 40;
    // These stand for no place in a program, so their positions have no order.
    static Point MatchOf(Point send) { return {~send.rank, send.position}; }
    static Point Meeting(uint64_t id) { return {INT32_MIN, id}; }
    bool is_in_program() const { return rank >= 0; }

    auto operator<=>(const Point&) const = default;

    int rank;
    uint64_t position;  // It grows as the thread goes on.
  };
  enum class Cause : uint8_t { kSend, kPosting, kReceive, kCollective };

  static constexpr std::string_view kCommand = "dependences";
  static std::string Encode(const std::vector<Dependence>& all);
  static std::vector<Dependence> Decode(const PmiMessage& message);

  Point before;
  Point after;
  Cause cause;
  StackId stack;  // Of a call of the rank that tells.
};

}  // namespace limpid
