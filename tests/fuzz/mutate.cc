// Drives a fuzz target without libFuzzer, by seeded changes to its examples. With a directory as
// its argument, it writes the examples there instead.

#include <cstdio>
#include <fstream>
#include <random>

#include "base/text.h"
#include "tests/fuzz/target.h"

namespace limpid::fuzz {

// A target may define this: inputs that must be refused, and that mutations seldom reach.
[[gnu::weak]] std::vector<std::string> Counterexamples() { return {}; }

namespace {

std::string Mutated(std::string text, std::mt19937& random) {
  for (auto changes = 1 + random() % 3; changes != 0 && !text.empty(); --changes) {
    const size_t place = random() % text.size();
    const size_t length = 1 + random() % 8;
    const auto way = random() % 4;
    if (way == 0) text[place] = static_cast<char>(random());
    if (way == 1) text.erase(place, length);
    if (way == 2) text.insert(place, text.substr(random() % text.size(), length));
    if (way == 3) text.replace(place, length, length, random() % 2 == 0 ? '\xff' : '\x7f');
  }
  return text;
}

void Mutate(const std::vector<std::string>& examples) {
  constexpr int kRuns = 3000;
  for (const std::string& example : examples) Decode(example);
  for (const std::string& input : Counterexamples()) Require(!Accepts(input), "it is refused");
  std::mt19937 random(examples.size());
  int accepted = 0;
  for (int run = 0; run < kRuns; ++run)
    accepted += Accepts(Mutated(examples[run % examples.size()], random)) ? 1 : 0;
  std::printf("%d of %d inputs were accepted\n", accepted, kRuns);
  Require(accepted != 0 && accepted != kRuns, "some inputs are accepted, and some refused");
}

}  // namespace
}  // namespace limpid::fuzz

int main(int argc, char** argv) {
  const std::vector<std::string> examples = limpid::fuzz::Examples();
  if (argc == 1) limpid::fuzz::Mutate(examples);
  for (size_t i = 0; argc > 1 && i < examples.size(); ++i)
    std::ofstream(limpid::Cat(argv[1], "/example-", i)) << examples[i];
}
