#include "mpi/object/handles.h"

#include "mpi/object/error.h"

namespace limpid::mpi {

void HandleTable::Predefine(uintptr_t handle, Object& object) {
  object.Retain();
  object.predefined_ = true;
  object.handle_ = static_cast<uint32_t>(handle);
  predefined_.at(handle - kind_.null_value) = &object;
}

void HandleTable::Undefine(uintptr_t handle) {
  std::exchange(predefined_.at(handle - kind_.null_value), nullptr)->Release();
}

void HandleTable::Clear() {
  for (const Object* object : std::exchange(slots_, {}).All()) object->Release();
  for (Object*& object : predefined_) {
    if (object != nullptr) std::exchange(object, nullptr)->Release();
  }
}

void HandleTable::RaiseInvalid(uintptr_t handle, const char* argument) const {
  if (handle == kind_.null_value)
    RaiseArgument(kind_.error_class, argument, "is ", kind_.null_name);
  if (kind_.error_class == MPI_ERR_COMM && (handle == HandleCast<uintptr_t>(MPI_COMM_WORLD) ||
                                            handle == HandleCast<uintptr_t>(MPI_COMM_SELF))) {
    RaiseArgument(MPI_ERR_COMM, argument,
                  "is a communicator that exists only from MPI_Init to MPI_Finalize");
  }
  Error error(kind_.error_class, Cat("argument ", argument, " is ", Hex(handle), ", which is no ",
                                     kind_.noun, ": it was freed, or never set"));
  events::handle_is_invalid(*this, handle, argument, error);
  throw Error(error);
}

}  // namespace limpid::mpi
