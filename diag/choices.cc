#include "diag/choices.h"

#include <algorithm>
#include <climits>

#include "base/error.h"
#include "diag/stack_depot.h"

namespace limpid {

using namespace fields;

Choices Choices::Parse(std::string_view text) {
  const auto number = [&](std::string_view digits) {
    const int64_t value = ParseInteger(digits).value_or(-1);
    if (value < 0 || value > INT_MAX)
      Fail("'", text, "' is no order such as --explore prints, like 0:2.1");
    return static_cast<int>(value);
  };
  Choices choices;
  for (const std::string_view part : Split(text == "any" ? "" : text, ',')) {
    const std::string_view name = part.substr(0, part.find(':'));
    const size_t mark = name.find('w');
    if (name == part) number("");
    std::vector<int>& series =
        choices.values[{number(name.substr(0, mark)),
                        mark == std::string_view::npos ? 0 : number(name.substr(mark + 1))}];
    for (const std::string_view value : Split(part.substr(name.size() + 1), '.'))
      series.push_back(value == "x" ? kAny : number(value));
  }
  return choices;
}

std::string Choices::Text() const {
  std::string text;
  for (const auto& [series, all] : values) {
    text += Cat(text.empty() ? "" : ",", series.rank);
    if (series.window != 0) text += Cat("w", series.window);
    for (size_t i = 0; i < all.size(); ++i)
      text += Cat(i == 0 ? ":" : ".", all[i] == kAny ? "x" : Cat(all[i]));
  }
  return text.empty() ? "any" : text;
}

int Choices::At(ChoiceSeries series, size_t number) const {
  const auto found = values.find(series);
  return found != values.end() && number < found->second.size() ? found->second[number] : kAny;
}

void Choices::Set(ChoiceSeries series, size_t number, int value) {
  std::vector<int>& all = values[series];
  if (number >= all.size()) all.resize(number + 1, kAny);
  all[number] = value;
}

bool Choices::Follows(const Choices& other) const {
  for (const auto& [series, all] : other.values) {
    for (size_t i = all.size(); i-- > 0;) {
      if (all[i] != kAny && At(series, i) != all[i]) return false;
    }
  }
  return true;
}

std::string ChoiceNote::Encode() const {
  std::string line = Cat("cmd=", kCommand);
  Add(line, "about",
      {Cat(static_cast<int>(type)), Cat(series.rank), Cat(series.window), Cat(number), Cat(value),
       outcome, Cat(clock_rank), Cat(time)});
  Add(line, "stack", StackDepot::Get().Encode(stack));
  Parts times;
  for (const uint32_t each : clock) times.push_back(Cat(each));
  Add(line, "clock", times);
  return line;
}

ChoiceNote ChoiceNote::Decode(const PmiMessage& message) {
  const Parts about = One(message, "about", 8);
  ChoiceNote note{static_cast<Type>(Number(about[0])),
                  {SmallNumber(about[1]), SmallNumber(about[2])},
                  SmallNumber(about[3]),
                  SmallNumber(about[4]),
                  StackDepot::Get().Decode(One(message, "stack", 1)),
                  about[5],
                  SmallNumber(about[6]),
                  static_cast<uint32_t>(Number(about[7]))};
  if (note.number < 0 || note.number >= Choices::kMostInSeries || note.clock_rank < 0)
    Fail("it sent a malformed choice");
  for (const std::string& each : One(message, "clock", 0))
    note.clock.push_back(static_cast<uint32_t>(Number(each)));
  return note;
}

}  // namespace limpid
