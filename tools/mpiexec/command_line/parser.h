#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/pinned.h"
#include "tools/mpiexec/command_line/options.h"

namespace limpid::tools {

// Reads mpiexec's command line. Limpid's own options are in options.cc, those that place ranks in
// placing_options.cc, and the rest of Open MPI's and Hydra's in foreign_options.cc.
class Parser : Pinned {
 public:
  explicit Parser(std::span<const std::string_view> arguments);

  Options Parse();

 private:
  struct Option {
    std::string_view names;
    std::function<void()> apply;
  };
  using Table = std::vector<Option>;

  Table OwnOptions();
  Table PlacingOptions();
  Table ForeignOptions();

  Program& program() { return options_.programs.back(); }
  // Returns false after "--".
  bool ParseOption();
  void ParseExtraFlags();
  Options OfSpawnRequest() const;
  void Finish();

  std::string Next();
  std::string Value(std::string_view what);
  int Number(std::string_view text, std::string_view what, int most) const;
  int Number(std::string_view what, int most) { return Number(Value(what), what, most); }
  // These words come next.
  void Insert(const std::vector<std::string>& words);

  std::string Assignment(bool is_two_words);
  void ExportToAll();
  void ChooseMemcheckRanks();
  void ChooseSeed();
  void ChooseAbi();
  void Explore();

  std::string Resource(std::string_view word) const;
  void MapBy(const std::string& policy);
  void ModifyMapping(std::string_view word);
  void RankBy(const std::string& policy);
  void BindTo(const std::string& policy);
  void SetWidth(int cores);
  void ChooseStarter();

  void SetParameter(const std::string& name, const std::string& value);
  void ReadPrograms();
  void ChooseInput();
  void ChooseOutput();
  void ChooseDisplay();
  void PassOver(std::string what) { passed_over_.push_back(std::move(what)); }

  std::deque<std::string> rest_;
  std::string option_;
  std::optional<std::string> attached_;  // What followed its "=".
  Options options_;
  bool chose_binding_ = false;
  bool chose_width_ = false;
  bool is_quiet_ = false;
  int files_of_programs_ = 0;
  std::vector<std::string> passed_over_;
  Table table_;
};

}  // namespace limpid::tools
