#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "diag/call_site.h"
#include "job/pmi_message.h"

// The places where MPI leaves an order open: whose message a wildcard gets, which request
// MPI_Waitany completes, and who gets a lock next.
namespace limpid {

// The choices that follow one another in one place.
struct ChoiceSeries {
  auto operator<=>(const ChoiceSeries&) const = default;

  int rank;
  int window;  // For the locks on the rank's nth window. 0 for its own calls.
};

// What a run is to choose.
struct Choices {
  static constexpr int kAny = -1;
  static constexpr int kMostInSeries = 1000;

  // "0:2.x.1,1w1:0.2", or "any". Throws a Failure that names what is wrong.
  static Choices Parse(std::string_view text);
  std::string Text() const;

  int At(ChoiceSeries series, size_t number) const;
  void Set(ChoiceSeries series, size_t number, int value);
  // Whether this has all that `other` fixes.
  bool Follows(const Choices& other) const;

  std::map<ChoiceSeries, std::vector<int>> values;
};

// What a rank tells the launcher of a choice.
struct ChoiceNote {
  enum class Type : uint8_t {
    kMade,
    kPossible,     // `value` would have been legal too. The fields after it are empty.
    kNotFollowed,  // Some choices cannot be steered.
  };

  static constexpr std::string_view kCommand = "choice";
  static ChoiceNote Decode(const PmiMessage& message);
  std::string Encode() const;

  Type type;
  ChoiceSeries series = {};
  int number = 0;
  int value = 0;
  StackId stack = 0;
  std::string outcome = {};  // "takes rank 2's message"
  // What depends on the choice has at least this time for that rank in its clock.
  int clock_rank = 0;
  uint32_t time = 0;
  std::vector<uint32_t> clock = {};  // What the choice depends on.
};

}  // namespace limpid
