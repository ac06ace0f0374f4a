#include "mpi/tool/events.h"

#include <deque>

#include "base/clock.h"
#include "base/library_lock.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi::tool {
namespace {

constexpr size_t kMostWaiting = 4096;

constexpr EventSpec kEvents[] = {
    {"pml_message_expected", "A point-to-point message has come, and its receive was posted"},
    {"pml_message_unexpected", "A point-to-point message has come before its receive"},
};

std::vector<Ref<EventRegistration>> RegistrationsFor(size_t kind) {
  std::vector<Ref<EventRegistration>> found;
  for (Object* object : EventRegistration::handles.Published()) {
    auto* registration = static_cast<EventRegistration*>(object);
    if (registration->kind == kind) found.emplace_back(registration);
  }
  return found;
}

void Tell(EventRegistration& registration, const Event& event) {
  const MPI_T_cb_safety needed = runtime().thread_level == MPI_THREAD_MULTIPLE
                                     ? MPI_T_CB_REQUIRE_THREAD_SAFE
                                     : MPI_T_CB_REQUIRE_NONE;
  const auto chosen = registration.callbacks.lower_bound(needed);
  if (chosen == registration.callbacks.end()) {
    if (!registration.callbacks.empty()) ++registration.dropped;
    return;
  }
  const auto [function, user_data] = chosen->second;
  const MPI_Count dropped = std::exchange(registration.dropped, 0);
  const UserCallback on_dropped = registration.on_dropped;
  if (dropped != 0 && on_dropped) on_dropped(dropped, HandleOf(registration), 0, needed, user_data);
  function(HandleOf(event), HandleOf(registration), needed, user_data);
}

class Queue final : public pml::Receiver::Witness, public btl::Task {
 public:
  void OnArrival(const pml::Offer& offer, bool was_expected) override {
    if (!pml::IsPointToPoint(offer.envelope.context)) return;
    const size_t kind = was_expected ? 0 : 1;
    if (waiting_.size() == kMostWaiting) {
      for (const auto& registration : RegistrationsFor(kind)) ++registration->dropped;
      return;
    }
    waiting_.push_back(
        Make<Event>(kind, EventData{offer.envelope.source, offer.envelope.tag, offer.size}));
    runtime().progress.Resume(*this);
  }

  void Advance() override {
    if (std::exchange(is_delivering_, true)) return;  // So that they stay in order.
    for (; !waiting_.empty(); waiting_.pop_front()) {
      Event& event = *waiting_.front();
      MPI_T_event_instance handle = Publish(event);
      for (const auto& registration : RegistrationsFor(event.kind)) Tell(*registration, event);
      Withdraw(event, handle);
    }
    is_delivering_ = false;
  }

  int registrations = 0;

 private:
  std::deque<Ref<Event>> waiting_;
  bool is_delivering_ = false;
};

Queue& TheQueue() {
  static Queue queue;
  return queue;
}

}  // namespace

constinit HandleTable Event::handles({"event", "null", 0, MPI_T_ERR_INVALID_HANDLE});
constinit HandleTable EventRegistration::handles({"registration", "null", 0,
                                                  MPI_T_ERR_INVALID_HANDLE});

std::span<const EventSpec> AllEvents() { return kEvents; }

std::span<const EventElement> EventElements() {
  static const EventElement kElements[] = {
      {"source", MPI_INT, offsetof(EventData, source), sizeof(int)},
      {"tag", MPI_INT, offsetof(EventData, tag), sizeof(int)},
      {"bytes", MPI_COUNT, offsetof(EventData, size), sizeof(MPI_Count)}};
  return kElements;
}

Event::Event(size_t its_kind, const EventData& its_data)
    : kind(its_kind), data(its_data), time(Now()) {}

EventRegistration::EventRegistration(size_t its_kind) : kind(its_kind) {
  ++TheQueue().registrations;
  pml::Receiver::witness = &TheQueue();
}

EventRegistration::~EventRegistration() {
  if (--TheQueue().registrations == 0) pml::Receiver::witness = nullptr;
}

void DeliverEvents() { TheQueue().Advance(); }

}  // namespace limpid::mpi::tool
