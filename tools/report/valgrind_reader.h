#pragma once

#include <map>
#include <optional>
#include <string>

#include "tools/report/resolver.h"

namespace pugi {
class xml_node;  // NOLINT(readability-identifier-naming)
}

namespace limpid::tools {

// Turns one process's XML from Valgrind into entries in MPI's terms, as it comes. The library's
// ErrorNotes among it add whole stacks, and the other ranks' part.
class ValgrindReader {
 public:
  // The notes count ranks from `first_rank`.
  ValgrindReader(int rank, int first_rank, Resolver& resolver)
      : rank_(rank), first_rank_(first_rank), resolver_(resolver) {}

  // The text may break off anywhere.
  void Add(std::string_view xml);

  // Until the end, errors stay back that may yet get their lines of Python.
  std::vector<Entry> Take(bool is_at_end);

  bool has_loaded_limpid() const { return has_loaded_limpid_; }
  bool has_joined() const { return has_joined_; }

 private:
  struct Note {
    ErrorNote::Type type;
    Entry entry;
    std::string doubt;
  };
  struct Remark;

  void OnElement(const pugi::xml_node& element);
  void OnNote(int thread, std::string_view text);
  void OnError(const pugi::xml_node& error);
  void OnCounts(const pugi::xml_node& counts);
  void OnScript(int thread, const Entry::Step& script);
  Entry::Step ReadStack(const pugi::xml_node& stack, std::string role) const;
  Entry ReadError(const pugi::xml_node& error, const Note* demand) const;
  bool ReadGuard(const pugi::xml_node& error, const Remark& remark, Entry& entry) const;
  void AddSources(const Remark& remark, Entry::Step origin, Entry& entry) const;

  const int rank_;
  const int first_rank_;
  Resolver& resolver_;
  std::string unread_;
  bool has_loaded_limpid_ = false;
  bool has_joined_ = false;
  std::optional<Note> announced_;  // About the next error.
  std::vector<Note> sources_;
  std::map<int64_t, Entry> blocks_;
  std::string interpreter_;
  std::map<std::string, Entry> errors_;               // By Valgrind's id, for their counts.
  std::map<int, std::vector<std::string>> awaiting_;  // Their lines, by each thread that is traced.
  std::vector<Entry> ready_;
};

}  // namespace limpid::tools
