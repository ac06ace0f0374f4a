#include "base/clock.h"
#include "base/library_lock.h"
#include "mpi/api/arguments.h"
#include "mpi/api/tool_interface.h"
#include "mpi/bodies/tool/tool_results.h"
#include "mpi/tool/events.h"

// There is one source of events, and no hint about them has an effect.
namespace limpid::api {

using namespace mpi;
using tool::Event;
using tool::EventRegistration;

namespace {

void RequireSource(int index) {
  if (index != 0) Raise(MPI_T_ERR_INVALID_INDEX, "there is no source ", index);
}

EventRegistration& RegistrationOf(MPI_T_event_registration handle) {
  return Resolve<EventRegistration>(handle, "event_registration");
}

const Event& EventOf(MPI_T_event_instance handle) {
  return Resolve<Event>(handle, "event_instance");
}

void CopyOut(ConstBytes data, void* buffer) {
  CopyBytes(&arg::Out(static_cast<std::byte*>(buffer), "buffer"), data);
}

}  // namespace

void T_source_get_num(int& num_sources) { num_sources = 1; }

void T_source_get_info(int source_index, char* name, int* name_len, char* desc, int* desc_len,
                       MPI_T_source_order* ordering, Count* ticks_per_second, Count* max_ticks,
                       MPI_Info* info) {
  RequireSource(source_index);
  GiveString("progress", name, name_len);
  GiveString("The library's progress, on the clock of MPI_Wtime", desc, desc_len);
  Give(ordering, MPI_T_SOURCE_ORDERED);
  Give(ticks_per_second, kSecond);
  Give(max_ticks, INT64_MAX);
  GiveNoHints(info);
}

void T_source_get_timestamp(int source_index, Count& timestamp) {
  RequireSource(source_index);
  timestamp = Now();
}

void T_event_get_num(int& num_events) { num_events = static_cast<int>(tool::AllEvents().size()); }

void T_event_get_index(std::string_view name, int& event_index) {
  event_index = IndexOf(tool::AllEvents(), name);
}

void T_event_get_info(int event_index, char* name, int* name_len, int* verbosity,
                      MPI_Datatype* datatypes, MPI_Aint* displacements, int* num_elements,
                      MPI_T_enum* enumtype, MPI_Info* info, char* desc, int* desc_len, int* bind) {
  const tool::EventSpec& spec = AtIndex(tool::AllEvents(), event_index);
  GiveString(spec.name, name, name_len);
  GiveString(spec.help, desc, desc_len);
  const std::span<const tool::EventElement> elements = tool::EventElements();
  for (int i = 0; num_elements != nullptr && i < std::ssize(elements); ++i) {
    if (datatypes != nullptr && i < *num_elements) datatypes[i] = elements[i].type;
    if (displacements != nullptr && i < *num_elements)
      displacements[i] = static_cast<MPI_Aint>(elements[i].offset);
  }
  Give(num_elements, static_cast<int>(elements.size()));
  Give(verbosity, MPI_T_VERBOSITY_USER_BASIC);
  Give(enumtype, HandleCast<MPI_T_enum>(kEventElementsEnum));
  Give(bind, MPI_T_BIND_NO_OBJECT);
  GiveNoHints(info);
}

void T_event_handle_alloc(int event_index, void* /*obj_handle*/, const Info& /*info*/,
                          MPI_T_event_registration& event_registration) {
  AtIndex(tool::AllEvents(), event_index);
  tool::DeliverEvents();  // Earlier ones are not for it.
  event_registration = Publish(*Make<EventRegistration>(event_index));
}

void T_event_handle_free(MPI_T_event_registration event_registration, void* user_data,
                         MPI_T_event_free_cb_function* free_cb_function) {
  tool::DeliverEvents();
  EventRegistration& registration = RegistrationOf(event_registration);
  registration.callbacks.clear();
  const MPI_Count dropped = registration.dropped;
  const UserCallback on_dropped = registration.on_dropped;
  EventRegistration::handles.Withdraw(registration);
  if (dropped != 0 && on_dropped)
    on_dropped(dropped, event_registration, 0, MPI_T_CB_REQUIRE_NONE, user_data);
  if (free_cb_function != nullptr)
    UserCallback{free_cb_function}(event_registration, MPI_T_CB_REQUIRE_NONE, user_data);
}

void T_event_register_callback(MPI_T_event_registration event_registration,
                               MPI_T_cb_safety cb_safety, const Info& /*info*/, void* user_data,
                               MPI_T_event_cb_function* event_cb_function) {
  auto& callbacks = RegistrationOf(event_registration).callbacks;
  callbacks[cb_safety] = {event_cb_function, user_data};
  if (event_cb_function == nullptr) callbacks.erase(cb_safety);
}

void T_event_set_dropped_handler(MPI_T_event_registration event_registration,
                                 MPI_T_event_dropped_cb_function* dropped_cb_function) {
  RegistrationOf(event_registration).on_dropped = dropped_cb_function;
}

void T_event_handle_set_info(MPI_T_event_registration event_registration, const Info& /*info*/) {
  RegistrationOf(event_registration);
}

void T_event_handle_get_info(MPI_T_event_registration event_registration, MPI_Info& info_used) {
  RegistrationOf(event_registration);
  GiveNoHints(&info_used);
}

void T_event_callback_set_info(MPI_T_event_registration event_registration,
                               MPI_T_cb_safety /*cb_safety*/, const Info& info) {
  T_event_handle_set_info(event_registration, info);
}

void T_event_callback_get_info(MPI_T_event_registration event_registration,
                               MPI_T_cb_safety /*cb_safety*/, MPI_Info& info_used) {
  T_event_handle_get_info(event_registration, info_used);
}

void T_event_read(MPI_T_event_instance event_instance, int element_index, void* buffer) {
  const tool::EventElement& element = AtIndex(tool::EventElements(), element_index);
  CopyOut(BytesOf(EventOf(event_instance).data).subspan(element.offset, element.size), buffer);
}

void T_event_copy(MPI_T_event_instance event_instance, void* buffer) {
  CopyOut(BytesOf(EventOf(event_instance).data), buffer);
}

void T_event_get_timestamp(MPI_T_event_instance event_instance, Count& event_timestamp) {
  event_timestamp = EventOf(event_instance).time;
}

void T_event_get_source(MPI_T_event_instance event_instance, int& source_index) {
  EventOf(event_instance);
  source_index = 0;
}

}  // namespace limpid::api
