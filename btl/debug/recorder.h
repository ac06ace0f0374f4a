#pragma once

#include "btl/transport.h"
#include "btl/wire.h"
#include "diag/trace_event.h"
#include "job/job.h"
#include "job/parameters.h"

namespace limpid::btl {

// Records the lives of fragments: every step for a trace, and otherwise the last few arrivals and
// departures, for the launcher to print after a failure. Debug build only.
class Recorder : Pinned {
 public:
  using Stage = TraceEvent::Stage;
  using Headers = HeaderText;
  using Decoder = void (*)(Tag tag, Reader& reader, Headers& headers);

  Recorder(const Job& job, const Parameters& parameters);

  // `kind` is "LAYER.NAME", and that layer's parameter LAYER_base_verbose logs it.
  struct Naming {
    Tag tag;
    const char* kind;
  };
  static void Name(std::initializer_list<Naming> namings, Decoder decoder = nullptr);

  // Whether anybody wants more than arrivals and departures. Otherwise Jot stands for all the rest.
  bool follows_lives() const { return follows_lives_; }
  void Jot(bool is_incoming, int process, Tag tag, int64_t sequence, ConstBytes fragment);

  // Starts a fragment's life. The result is the subject of the notes on it.
  TraceEvent Begin(bool is_incoming, int process, Tag tag, size_t size);
  static void Decode(TraceEvent& life, Tag tag, ConstBytes fragment);
  void Note(TraceEvent& life, Stage stage);

  // The next fragment that is sent continues this life.
  void HandOver(const TraceEvent& life) { handed_over_ = &life; }
  const TraceEvent* TakeHandedOver() { return std::exchange(handed_over_, nullptr); }

  void ForLastEvents(FunctionRef<void(const TraceEvent&)> visit);

 private:
  struct CallName {
    const char* function = nullptr;
    decltype(TraceEvent::call) text;
  };

  void Identify(TraceEvent& life, bool is_incoming, int process, Tag tag);
  int VerbosityOf(std::string_view kind) const;
  const decltype(TraceEvent::call)& CurrentCall();

  const Job& job_;
  const bool traces_;
  const int btl_verbosity_;
  const int osc_verbosity_;
  const int pml_verbosity_;
  const bool logs_ = btl_verbosity_ + osc_verbosity_ + pml_verbosity_ != 0;
  const bool follows_lives_ = traces_ || logs_ || memchecker::Tracking();
  std::array<CallName, 32> call_names_;
  Mapping mapping_;
  TraceRing* ring_ = nullptr;
  int64_t fragments_ = 0;
  const TraceEvent* handed_over_ = nullptr;
};

}  // namespace limpid::btl
