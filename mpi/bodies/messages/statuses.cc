#include "mpi/api/arguments.h"
#include "mpi/api/handles.h"
#include "mpi/api/requests.h"
#include "mpi/object/status.h"

namespace limpid::api {

using namespace mpi;

void Get_count(const MPI_Status& status, Datatype& datatype, IntegerOut count) {
  const Count size = SizeIn(status);
  if (datatype.size() == 0) {
    count.Set(0);
  } else {
    count.Set(size % datatype.size() == 0 ? size / datatype.size() : MPI_UNDEFINED);
  }
}

void Get_elements(const MPI_Status& status, Datatype& datatype, IntegerOut count) {
  count.Set(datatype.ElementsIn(SizeIn(status)).value_or(MPI_UNDEFINED));
}

void Get_elements_x(const MPI_Status& status, Datatype& datatype, Count& count) {
  Get_elements(status, datatype, IntegerOut(count));
}

void Status_set_elements(MPI_Status& status, Datatype& datatype, Count count) {
  SetSize(status, datatype.SizeOfElements(count));
}

void Status_set_elements_x(MPI_Status& status, Datatype& datatype, Count count) {
  Status_set_elements(status, datatype, arg::ElementCount(count, "count"));
}

void Test_cancelled(const MPI_Status& status, int& flag) { flag = IsCancelled(status); }

void Status_set_cancelled(MPI_Status& status, int flag) { SetCancelled(status, flag != 0); }

void Status_get_source(const MPI_Status& status, int& source) { source = status.MPI_SOURCE; }

void Status_get_tag(const MPI_Status& status, int& tag) { tag = status.MPI_TAG; }

void Status_get_error(const MPI_Status& status, int& err) { err = status.MPI_ERROR; }

void Status_set_source(MPI_Status& status, int source) { status.MPI_SOURCE = source; }

void Status_set_tag(MPI_Status& status, int tag) { status.MPI_TAG = tag; }

void Status_set_error(MPI_Status& status, int err) { status.MPI_ERROR = err; }

// All three forms of a status are the same eight ints.
void Status_c2f08(const MPI_Status& c_status, MPI_F08_status& f08_status) { f08_status = c_status; }

void Status_f082c(const MPI_Status& f08_status, MPI_Status* c_status) {
  arg::Out(c_status, "c_status") = f08_status;
}

void Status_c2f(const MPI_Status& c_status, MPI_Fint* f_status) {
  static_assert(sizeof c_status == MPI_F_STATUS_SIZE * sizeof(MPI_Fint));
  std::memcpy(&arg::Out(f_status, "f_status"), &c_status, sizeof c_status);
}

void Status_f2c(const MPI_Fint* f_status, MPI_Status* c_status) {
  std::memcpy(&arg::Out(c_status, "c_status"), &arg::Out(f_status, "f_status"), sizeof *c_status);
}

void Status_f082f(const MPI_Status& f08_status, MPI_Fint* f_status) {
  Status_c2f(f08_status, f_status);
}

void Status_f2f08(const MPI_Fint* f_status, MPI_F08_status& f08_status) {
  Status_f2c(f_status, &f08_status);
}

}  // namespace limpid::api
