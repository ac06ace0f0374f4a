#include "mpi/api/attributes.h"

#include <climits>

#include "mpi/comm/communicator.h"
#include "mpi/object/error_codes.h"
#include "mpi/runtime/runtime.h"

namespace limpid::api {

using namespace mpi;

namespace {

// Null unless `keyval` is predefined. Every communicator answers, though only the world's must.
int* PredefinedAttribute(int keyval) {
  static int tag_limit = INT_MAX;
  static int no_host = MPI_PROC_NULL;
  static int any_rank_has_io = MPI_ANY_SOURCE;
  static int clocks_agree = runtime().network.node().is_whole_job();
  static int program_number = runtime().job.program_number();
  static int universe_size = 0;
  switch (keyval) {
    case MPI_TAG_UB:
      return &tag_limit;
    case MPI_HOST:
      return &no_host;
    case MPI_IO:
      return &any_rank_has_io;
    case MPI_WTIME_IS_GLOBAL:
      return &clocks_agree;
    case MPI_APPNUM:
      return &program_number;
    case MPI_UNIVERSE_SIZE:
      if (universe_size == 0)
        universe_size = static_cast<int>(runtime().parameters.Size(Parameter::kUniverseSize));
      if (universe_size == 0) universe_size = runtime().job.UniverseSize();
      return &universe_size;
    case MPI_LASTUSEDCODE:
      return &error_codes::LastUsed();
    default:
      return nullptr;
  }
}

}  // namespace

void Comm_create_keyval(MPI_Comm_copy_attr_function* comm_copy_attr_fn,
                        MPI_Comm_delete_attr_function* comm_delete_attr_fn, int& comm_keyval,
                        void* extra_state) {
  comm_keyval =
      CreateKeyval(ObjectKind::kCommunicator, comm_copy_attr_fn, comm_delete_attr_fn, extra_state);
}

void Comm_free_keyval(int& comm_keyval) { Keyval::Free(ObjectKind::kCommunicator, comm_keyval); }

void Comm_set_attr(Communicator& comm, int comm_keyval, void* attribute_val) {
  comm.attributes.Set(comm_keyval, attribute_val);
}

void Comm_get_attr(Communicator& comm, int comm_keyval, void*& attribute_val, int& flag) {
  int* predefined = PredefinedAttribute(comm_keyval);
  if (predefined != nullptr) events::predefined_attribute_read(comm_keyval);
  ReturnAttribute(predefined != nullptr ? predefined : comm.attributes.Get(comm_keyval),
                  attribute_val, flag);
}

void Comm_delete_attr(Communicator& comm, int comm_keyval) { comm.attributes.Delete(comm_keyval); }

void Keyval_create(MPI_Copy_function* copy_fn, MPI_Delete_function* delete_fn, int& keyval,
                   void* extra_state) {
  Comm_create_keyval(copy_fn, delete_fn, keyval, extra_state);
}

void Keyval_free(int& keyval) { Comm_free_keyval(keyval); }

void Attr_put(Communicator& comm, int keyval, void* attribute_val) {
  Comm_set_attr(comm, keyval, attribute_val);
}

void Attr_get(Communicator& comm, int keyval, void*& attribute_val, int& flag) {
  Comm_get_attr(comm, keyval, attribute_val, flag);
}

void Attr_delete(Communicator& comm, int keyval) { Comm_delete_attr(comm, keyval); }

void Type_create_keyval(MPI_Type_copy_attr_function* type_copy_attr_fn,
                        MPI_Type_delete_attr_function* type_delete_attr_fn, int& type_keyval,
                        void* extra_state) {
  type_keyval =
      CreateKeyval(ObjectKind::kDatatype, type_copy_attr_fn, type_delete_attr_fn, extra_state);
}

void Type_free_keyval(int& type_keyval) { Keyval::Free(ObjectKind::kDatatype, type_keyval); }

void Type_set_attr(Datatype& datatype, int type_keyval, void* attribute_val) {
  datatype.attributes.Set(type_keyval, attribute_val);
}

void Type_get_attr(Datatype& datatype, int type_keyval, void*& attribute_val, int& flag) {
  ReturnAttribute(datatype.attributes.Get(type_keyval), attribute_val, flag);
}

void Type_delete_attr(Datatype& datatype, int type_keyval) {
  datatype.attributes.Delete(type_keyval);
}

}  // namespace limpid::api
