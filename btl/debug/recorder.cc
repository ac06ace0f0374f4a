#include "btl/debug/recorder.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/recent_keys.h"
#include "diag/call_site.h"
#include "job/launch_protocol.h"

namespace limpid::btl {
namespace {

struct Kind {
  decltype(TraceEvent::kind) name;
  Recorder::Decoder decoder = nullptr;
};

std::array<Kind, kShadowFollows> kinds;

const Kind& KindOf(Tag tag) { return kinds[tag % kinds.size()]; }

}  // namespace

Recorder::Recorder(const Job& job, const Parameters& parameters)
    : job_(job),
      traces_(std::getenv(launch::kTraces) != nullptr),
      btl_verbosity_(static_cast<int>(parameters.Size(Parameter::kBtlVerbose))),
      osc_verbosity_(static_cast<int>(parameters.Size(Parameter::kOscVerbose))),
      pml_verbosity_(static_cast<int>(parameters.Size(Parameter::kPmlVerbose))) {
  Descriptor file = TakeInheritedDescriptor(launch::kTraceDescriptor);
  if (!file.is_open()) file = Descriptor(memfd_create("trace", MFD_CLOEXEC));
  const int64_t capacity =
      traces_ ? parameters.Size(Parameter::kTraceEvents) + 1 : TraceRing::kLeastCapacity;
  const size_t size = TraceRing::SizeFor(capacity);
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
    Fail("the trace needs a file of ", size, " bytes; raise ulimit -f, or lower trace_events");
  if (ftruncate(file.get(), static_cast<off_t>(size)) != 0)
    FailWithErrno("make room for the trace");
  mapping_ = Mapping(file, 0, size);
  ring_ = new (mapping_.data()) TraceRing{capacity, 0};
}

void Recorder::Name(std::initializer_list<Naming> namings, Decoder decoder) {
  for (const auto& [tag, kind] : namings) {
    kinds.at(tag) = {{}, decoder};
    kinds.at(tag).name.Add(kind);
  }
}

const decltype(TraceEvent::call)& Recorder::CurrentCall() {
  CallName& name =
      call_names_[(KeyOf(AddressOf(current_call.function)) >> 32) % call_names_.size()];
  if (name.function != current_call.function) [[unlikely]] {
    name = {current_call.function, {}};
    name.text.Add(name.function);
  }
  return name.text;
}

[[gnu::always_inline]] inline void Recorder::Identify(TraceEvent& life, bool is_incoming,
                                                      int process, Tag tag) {
  life.fragment = ++fragments_;
  life.peer = process < job_.size() ? job_.first_number() + process : TraceEvent::kOtherJob;
  life.is_incoming = is_incoming;
  life.kind = KindOf(tag).name;
  if (life.kind.view().empty()) life.kind.Add("unknown");
  life.call = CurrentCall();
}

TraceEvent Recorder::Begin(bool is_incoming, int process, Tag tag, size_t size) {
  TraceEvent life;
  Identify(life, is_incoming, process, tag);
  life.size = static_cast<uint32_t>(size);
  return life;
}

void Recorder::Jot(bool is_incoming, int process, Tag tag, int64_t sequence, ConstBytes fragment) {
  const int64_t number = ring_->count.load(std::memory_order_relaxed);
  TraceEvent& event = ring_->events()[static_cast<uint64_t>(number) % TraceRing::kLeastCapacity];
  Identify(event, is_incoming, process, tag);
  event.sequence = sequence;
  event.stage = is_incoming ? Stage::kReceived : Stage::kSent;
  Decode(event, tag, fragment);
  ring_->count.store(number + 1, std::memory_order_release);
}

void Recorder::Decode(TraceEvent& life, Tag tag, ConstBytes fragment) {
  life.size = static_cast<uint32_t>(fragment.size());
  life.headers.Clear();
  Reader reader(fragment);
  try {
    if (KindOf(tag).decoder != nullptr) KindOf(tag).decoder(tag, reader, life.headers);
  } catch (const Failure&) {
    life.headers.Add(" malformed=yes");  // Its listener will say how.
  }
}

int Recorder::VerbosityOf(std::string_view kind) const {
  return std::max({btl_verbosity_, kind.starts_with("osc.") ? osc_verbosity_ : 0,
                   kind.starts_with("pml.") ? pml_verbosity_ : 0});
}

void Recorder::Note(TraceEvent& life, Stage stage) {
  const bool is_major = stage == Stage::kSent || stage == Stage::kReceived;
  const bool is_logged = logs_ && VerbosityOf(life.kind.view()) >= (is_major ? 1 : 2);
  if (!is_major && !traces_ && !is_logged) return;
  life.stage = stage;
  if (traces_) life.time = Now();
  life.call = CurrentCall();
  if (is_major || traces_) {
    const int64_t number = ring_->count.load(std::memory_order_relaxed);
    ring_->At(number) = life;
    ring_->count.store(number + 1, std::memory_order_release);
  }
  if (is_logged)
    PrintDiagnostic(
        Cat("limpid: rank ", job_.first_number() + job_.rank(), ": ", life.Describe(), "\n"));
}

void Recorder::ForLastEvents(FunctionRef<void(const TraceEvent&)> visit) {
  for (int64_t number = std::max(ring_->first(), ring_->count - TraceRing::kLeastCapacity);
       number < ring_->count; ++number)
    visit(ring_->At(number));
}

}  // namespace limpid::btl
