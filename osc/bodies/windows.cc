#include "mpi/api/arguments.h"
#include "mpi/api/call.h"
#include "mpi/api/one_sided.h"
#include "mpi/coll/internal.h"
#include "mpi/object/user_strings.h"
#include "osc/window.h"

namespace limpid::api {

using namespace mpi;
using osc::Window;

namespace {

Window& Create(const osc::WindowSpec& spec, Communicator& comm, MPI_Win& win) {
  if (spec.disp_unit < 1)
    RaiseArgument(MPI_ERR_DISP, "disp_unit", "is ", spec.disp_unit, ", but must be positive");
  const Ref window = Make<Window>(spec, comm);
  win = Publish(*window);
  return *window;
}

void RequireMemory(const void* base, MPI_Aint size) {
  if (base == nullptr && size != 0) RaiseArgument(MPI_ERR_BASE, "base", "is a null pointer");
}

void RequireDynamic(const Window& win) {
  if (win.memory.flavor() != MPI_WIN_FLAVOR_DYNAMIC) {
    RaiseArgument(MPI_ERR_RMA_FLAVOR, "win", "is not from MPI_Win_create_dynamic");
  }
}

}  // namespace

void Win_create(void* base, MPI_Aint size, Count disp_unit, const Info& info, Communicator& comm,
                MPI_Win& win) {
  RequireMemory(base, size);
  Create(
      {MPI_WIN_FLAVOR_CREATE, size == 0 ? base : arg::Value(base, "base"), size, disp_unit, info},
      comm, win);
}

void Win_allocate(MPI_Aint size, Count disp_unit, const Info& info, Communicator& comm,
                  void*& baseptr, MPI_Win& win) {
  baseptr = PointerTo(
      Create({MPI_WIN_FLAVOR_ALLOCATE, nullptr, size, disp_unit, info}, comm, win).memory.base());
}

void Win_allocate_shared(MPI_Aint size, Count disp_unit, const Info& info, Communicator& comm,
                         void*& baseptr, MPI_Win& win) {
  baseptr = PointerTo(
      Create({MPI_WIN_FLAVOR_SHARED, nullptr, size, disp_unit, info}, comm, win).memory.base());
}

void Win_create_dynamic(const Info& info, Communicator& comm, MPI_Win& win) {
  Create({MPI_WIN_FLAVOR_DYNAMIC, MPI_BOTTOM, 0, 1, info}, comm, win);
}

void Win_attach(Window& win, void* base, MPI_Aint size) {
  RequireDynamic(win);
  RequireMemory(base, size);
  win.memory.Attach(AddressOf(base), size);
  osc::events::memory_attached(win, BytesAt(AddressOf(base), size));
}

void Win_detach(Window& win, const void* base) {
  RequireDynamic(win);
  osc::events::memory_detaching(win, AddressOf(base));
  win.memory.Detach(AddressOf(base));
}

void Win_shared_query(Window& win, int rank, MPI_Aint& size, IntegerOut disp_unit, void*& baseptr) {
  if (win.memory.flavor() == MPI_WIN_FLAVOR_DYNAMIC) {
    RaiseArgument(MPI_ERR_RMA_FLAVOR, "win", "is from MPI_Win_create_dynamic");
  }
  if (rank == MPI_PROC_NULL) {
    rank = 0;
    while (rank + 1 < win.size() && win.memory.part(rank).size == 0) ++rank;
  }
  const osc::WindowMemory::Part& part = win.memory.part(rank);
  size = part.mapped_at == 0 ? 0 : part.size;
  disp_unit.Set(part.disp_unit);
  baseptr = PointerTo(part.mapped_at);
}

void Win_free(MPI_Win& win) {
  auto& window = Resolve<Window>(win, "win");
  window.epochs.RequireAllClosed();
  osc::events::window_freeing(window);
  window.attributes.DeleteAll();
  coll::Synchronize(window.comm());
  Withdraw(window, win);
}

void Win_get_group(Window& win, MPI_Group& group) { group = Publish(win.comm().group()); }

void Win_set_info(Window& win, const Info& info) { win.hints.Adopt(info); }

void Win_get_info(Window& win, MPI_Info& info_used) {
  const Ref info = Make<Info>(win.hints);
  info->Set("limpid_osc", win.engine().name());
  info_used = Publish(*info);
}

void Win_set_name(Window& win, std::string_view win_name) { win.name = ObjectName(win_name); }

void Win_get_name(MPI_Win win, char* win_name, int& resultlen) {
  resultlen = ReturnString(arg::NameOf<Window>(win, "win"), win_name, MPI_MAX_OBJECT_NAME);
}

void Win_create_errhandler(MPI_Win_errhandler_function* win_errhandler_fn,
                           MPI_Errhandler& errhandler) {
  errhandler = Publish(
      *Make<ErrorHandler>(ObjectKind::kWindow, &arg::Out(win_errhandler_fn, "win_errhandler_fn")));
}

void Win_set_errhandler(Window& win, ErrorHandler& errhandler) {
  win.set_error_handler(errhandler);
}

void Win_get_errhandler(Window& win, MPI_Errhandler& errhandler) {
  errhandler = Publish(win.error_handler());
}

void Win_call_errhandler(Window& win, int errorcode) {
  HandleError(&win, {errorcode, "the program raised an error"});
}

void Win_create_keyval(MPI_Win_copy_attr_function* win_copy_attr_fn,
                       MPI_Win_delete_attr_function* win_delete_attr_fn, int& win_keyval,
                       void* extra_state) {
  win_keyval = CreateKeyval(ObjectKind::kWindow, win_copy_attr_fn, win_delete_attr_fn, extra_state);
}

void Win_free_keyval(int& win_keyval) { Keyval::Free(ObjectKind::kWindow, win_keyval); }

void Win_set_attr(Window& win, int win_keyval, void* attribute_val) {
  win.attributes.Set(win_keyval, attribute_val);
}

void Win_get_attr(Window& win, int win_keyval, void*& attribute_val, int& flag) {
  const std::optional<void*> predefined = win.PredefinedAttribute(win_keyval);
  ReturnAttribute(predefined ? predefined : win.attributes.Get(win_keyval), attribute_val, flag);
}

void Win_delete_attr(Window& win, int win_keyval) { win.attributes.Delete(win_keyval); }

}  // namespace limpid::api
