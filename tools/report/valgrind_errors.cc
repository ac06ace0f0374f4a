#include "tools/report/valgrind_errors.h"

#include <algorithm>
#include <pugixml.hpp>

namespace limpid::tools {
namespace {

bool Has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool IsLibraryFrame(const pugi::xml_node& frame) {
  const std::string_view path = frame.child_value("obj");
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(std::array{"libmpi_abi", "libmpi.so.", "vgpreload_", "libc.so",
                                        "libm.so", "libstdc++.", "ld-linux"},
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

bool HasFunction(const pugi::xml_node& stack, std::string_view part) {
  return std::ranges::any_of(stack.children("frame"), [&](const pugi::xml_node& frame) {
    return Has(frame.child_value("fn"), part);
  });
}

Entry::Step ReadStack(const pugi::xml_node& stack, std::string role, int rank) {
  Entry::Step step{std::move(role), {rank}, "", "", {}};
  for (const pugi::xml_node& frame : stack.children("frame")) {
    const std::string_view function = frame.child_value("fn");
    if (IsLibraryFrame(frame)) {
      // Around the function that has C's name there may be one of Fortran's.
      const bool is_front_end = function.starts_with("mpi_") || function.starts_with("pmpi_");
      if (step.frames.empty() && !(is_front_end && step.call.starts_with("MPI_")))
        step.call = function.substr(function.starts_with("PMPI_") ? 1 : 0);
      continue;
    }
    const std::string_view file = frame.child_value("file");
    const std::string_view directory = frame.child_value("dir");
    step.frames.push_back({function.empty() ? "?" : std::string(function),
                           file.empty() || directory.empty() || file[0] == '/'
                               ? std::string(file)
                               : Cat(directory, "/", file),
                           frame.child("line").text().as_int(),
                           {frame.child_value("obj"), frame.child("ip").text().as_ullong()},
                           true});
  }
  if (step.frames.empty()) step.call.clear();
  return step;
}

// What Valgrind adds to an error: a sentence, and maybe a stack.
struct Remark {
  std::string text;
  pugi::xml_node stack;
};

std::vector<Remark> RemarksOf(const pugi::xml_node& error) {
  std::vector<Remark> remarks;
  for (const pugi::xml_node& node : error.children()) {
    const std::string_view name = node.name();
    if (name == "auxwhat") remarks.push_back({node.child_value(), {}});
    if (name == "stack" && !remarks.empty()) remarks.back().stack = node;
  }
  return remarks;
}

std::string RoleOf(std::string_view remark) {
  if (Has(remark, "of a pending")) return "posted";
  if (Has(remark, "free'd")) return "freed";
  return Has(remark, "created by") ? "created" : "allocated";
}

// "Address 0x1 is 4 bytes inside a buffer of size 8 client-defined" without its ends.
std::string Shortened(std::string_view remark) {
  if (remark.starts_with("Address 0x") && Has(remark, " is "))
    remark.remove_prefix(remark.find(" is ") + 4);
  return std::string(remark.substr(0, remark.find(" client-defined")));
}

void Classify(std::string_view kind, std::string_view what, std::string_view place, Entry& entry) {
  const auto set = [&](const char* name, std::string summary, const char* advice) {
    entry.kind = name;
    entry.summary = std::move(summary);
    entry.advice = advice;
  };
  const bool is_undefined = Has(what, "ninitialised");
  const char* touched = kind == "InvalidWrite" ? "written" : "read";
  if (const size_t start = place.find("buffer of a pending");
      start != std::string_view::npos && Has(place, "inside") && !is_undefined) {
    set("pending-buffer-access",
        Cat("the ", place.substr(start, place.find(" of size") - start), " was ", touched),
        "Leave a receive or result buffer alone until its operation is complete.");
  } else if (Has(place, "inside a range of a window") && !is_undefined) {
    set("rma-early-access",
        Cat("window memory was ", touched, " in the epoch in which another rank wrote it"),
        "Wait for MPI_Win_fence or MPI_Win_wait before using what arrives.");
  } else if (kind == "ClientCheck" && is_undefined) {
    set("undefined-argument", Cat(entry.steps[0].call, " was given a value that was never set"),
        "Set it before the call.");
  } else if (kind == "ClientCheck") {
    set("bad-buffer", Cat("a buffer of ", entry.steps[0].call, " reaches outside its memory"),
        "Check its count and datatype against its allocation.");
  } else if (is_undefined) {
    set("undefined-value", "a value that was never set is used",
        "Set it where it was created, or do not use it.");
  } else if (kind.starts_with("Leak_")) {
    set("leak", std::string(what.substr(0, what.find(" in loss record"))), "Free the block.");
  } else {
    set("memory-error", std::string(what), "");
  }
}

// Adds the other ranks' steps from the notes that fit a remark. Returns whether any did.
bool AddFromNotes(const Remark& remark, const Entry::Step& step, const std::vector<Entry>& notes,
                  Entry& entry) {
  const bool is_origin = Has(remark.text, "created by a client request");
  const bool is_update = is_origin && HasFunction(remark.stack, "limpid::osc::Target::");
  bool found = false;
  for (const Entry& note : notes) {
    if ((note.kind == kNoteGuarded && Has(remark.text, note.summary)) ||
        (note.kind == kNoteUpdated && is_update) ||
        (note.kind == kNoteReceived && is_origin && !is_update &&
         note.steps[0].IsAtSamePlaceAs(step))) {
      if (note.kind == kNoteReceived && !found) entry.steps.push_back(note.steps[0]);
      entry.steps.push_back(note.steps.back());
      found = true;
    }
  }
  if (found && is_origin) {
    entry.summary = "a value that another rank never set is used";
    entry.advice = "Set it on the sending rank, or do not use it.";
  }
  return found;
}

Entry ReadError(const pugi::xml_node& error, int rank, const std::vector<Entry>& notes) {
  Entry entry;
  entry.is_from_valgrind = true;
  const std::string_view kind = error.child_value("kind");
  const std::string_view what = error.child("xwhat").empty()
                                    ? error.child_value("what")
                                    : error.child("xwhat").child_value("text");
  const std::vector<Remark> remarks = RemarksOf(error);
  entry.steps.push_back(
      ReadStack(error.child("stack"), kind.starts_with("Leak_") ? "allocated" : "used", rank));
  Classify(kind, what, remarks.empty() ? "" : remarks[0].text, entry);
  if (HasFunction(error.child("stack"), "ShowWhereFreed")) entry.kind = kWhereFreed;
  for (const Remark& remark : remarks) {
    Entry::Step step = ReadStack(remark.stack, RoleOf(remark.text), rank);
    if (remark.text.starts_with("Address"))
      entry.steps[0].detail = Cat("(", Shortened(remark.text), ")");
    if (!AddFromNotes(remark, step, notes, entry) && !step.frames.empty())
      entry.steps.push_back(std::move(step));
  }
  return entry;
}

Entry ReadCrash(const pugi::xml_node& signal, int rank) {
  Entry entry;
  entry.is_from_valgrind = true;
  entry.kind = "crash";
  entry.summary = Cat("the program was killed by ", signal.child_value("signame"));
  entry.steps.push_back(ReadStack(signal.child("stack"), "crashed", rank));
  return entry;
}

// Each element on its own, since a rank that was killed leaves no whole document.
template <class Visitor>
void ForEachElement(std::string_view xml, std::string_view name, const Visitor& visit) {
  const std::string opening = Cat("<", name, ">");
  const std::string closing = Cat("</", name, ">");
  for (size_t start = 0, end = 0; (start = xml.find(opening, end)) != std::string_view::npos &&
                                  (end = xml.find(closing, start)) != std::string_view::npos;) {
    pugi::xml_document element;
    if (element.load_buffer(xml.data() + start, end + closing.size() - start))
      visit(element.first_child());
  }
}

}  // namespace

std::vector<Entry> ReadValgrindErrors(std::string_view xml, int rank,
                                      const std::vector<Entry>& notes) {
  std::map<std::string, int64_t> counts;
  ForEachElement(xml, "errorcounts", [&](const pugi::xml_node& list) {
    for (const pugi::xml_node& pair : list.children("pair"))
      counts[pair.child_value("unique")] = pair.child("count").text().as_llong();
  });
  std::vector<Entry> entries;
  ForEachElement(xml, "error", [&](const pugi::xml_node& error) {
    if (Has(error.child_value("auxwhat"), "marker for Limpid's"))
      return;  // The finding itself has come.
    entries.push_back(ReadError(error, rank, notes));
    entries.back().count = std::max<int64_t>(1, counts[error.child_value("unique")]);
  });
  ForEachElement(xml, "fatal_signal", [&](const pugi::xml_node& signal) {
    const std::string_view name = signal.child_value("signame");
    if (name != "SIGTERM" && name != "SIGINT" && name != "SIGHUP")
      entries.push_back(ReadCrash(signal, rank));
  });
  return entries;
}

}  // namespace limpid::tools
