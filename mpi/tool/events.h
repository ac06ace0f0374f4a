#pragma once

#include <mpi.h>

#include <cstddef>
#include <map>
#include <span>
#include <string_view>

#include "mpi/object/handles.h"
#include "mpi/object/user_callback.h"

// Events happen inside progress, where the user cannot be called. They wait, with their times, for
// the next wait or test of a thread of the user's.
namespace limpid::mpi::tool {

struct EventSpec {
  std::string_view name;
  std::string_view help;
};

std::span<const EventSpec> AllEvents();

// What every kind of event tells.
struct EventData {
  int source;
  int tag;
  MPI_Count size;
};

struct EventElement {
  std::string_view name;
  MPI_Datatype type;
  size_t offset;
  size_t size;
};

std::span<const EventElement> EventElements();

class Event : public Object {
 public:
  using Handle = MPI_T_event_instance;
  static HandleTable handles;

  Event(size_t its_kind, const EventData& its_data);

  const size_t kind;
  const EventData data;
  const int64_t time;  // By Now().
};

class EventRegistration : public Object {
 public:
  using Handle = MPI_T_event_registration;
  static HandleTable handles;

  struct Callback {
    UserCallback<MPI_T_event_cb_function> function;
    void* user_data;
  };

  explicit EventRegistration(size_t its_kind);
  ~EventRegistration() override;

  const size_t kind;
  std::map<MPI_T_cb_safety, Callback> callbacks;
  UserCallback<MPI_T_event_dropped_cb_function> on_dropped;
  MPI_Count dropped = 0;
};

// Runs the callbacks of the events that wait.
void DeliverEvents();

}  // namespace limpid::mpi::tool
