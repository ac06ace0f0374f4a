#include "tools/common/words.h"

#include <algorithm>
#include <cctype>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace limpid::tools {
namespace {

bool IsPlain(unsigned char letter) {
  return std::isalnum(letter) != 0 ||
         std::string_view("-_./,=+:@%").find(static_cast<char>(letter)) != std::string_view::npos;
}

std::string Quoted(const std::string& word) {
  if (!word.empty() && std::ranges::all_of(word, IsPlain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

std::vector<char*> ExecArray(std::span<const std::string> words) {
  std::vector<char*> array;
  for (const std::string& word : words) array.push_back(const_cast<char*>(word.c_str()));
  array.push_back(nullptr);
  return array;
}

std::vector<std::string_view> AllWords(std::span<const std::string> command) {
  std::vector<std::string_view> words;
  for (const std::string& word : command) {
    words.emplace_back(word);
    if (word.find(' ') == std::string::npos) continue;
    for (const std::string_view inner : Split(word, ' ')) words.push_back(inner);
  }
  return words;
}

std::vector<std::string> ShellWords(std::string_view line) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (letter == '\\' && quote != '\'' && i + 1 < line.size()) {
      words.back() += line[++i];
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) Fail("a quote is not closed");
  return words;
}

std::string ShellLine(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + Quoted(word);
  return line;
}

}  // namespace limpid::tools
