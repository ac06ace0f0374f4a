#include "mpi/api/errors.h"

#include "mpi/api/arguments.h"
#include "mpi/api/call.h"
#include "mpi/object/error_codes.h"
#include "mpi/object/user_strings.h"

namespace limpid::api {

using namespace mpi;

void Error_class(int errorcode, int& errorclass) {
  const std::optional<int> found = error_codes::ClassOf(errorcode);
  if (!found) RaiseArgument(MPI_ERR_ARG, "errorcode", "is ", errorcode, ", which is no error code");
  errorclass = *found;
}

void Error_string(int errorcode, char* string, int& resultlen) {
  int errorclass = 0;
  Error_class(errorcode, errorclass);
  resultlen =
      ReturnString(error_codes::DescribeWithLastCause(errorcode), string, MPI_MAX_ERROR_STRING);
}

void Add_error_class(int& errorclass) { errorclass = error_codes::AddClass(); }

void Add_error_code(int errorclass, int& errorcode) {
  errorcode = error_codes::AddCode(errorclass);
}

void Add_error_string(int errorcode, std::string_view string) {
  error_codes::SetString(errorcode, string);
}

void Remove_error_class(int errorclass) { error_codes::RemoveClass(errorclass); }

void Remove_error_code(int errorcode) { error_codes::RemoveCode(errorcode); }

void Remove_error_string(int errorcode) { error_codes::RemoveString(errorcode); }

void Comm_create_errhandler(MPI_Comm_errhandler_function* comm_errhandler_fn,
                            MPI_Errhandler& errhandler) {
  errhandler = Publish(*Make<ErrorHandler>(ObjectKind::kCommunicator,
                                           &arg::Out(comm_errhandler_fn, "comm_errhandler_fn")));
}

void Comm_set_errhandler(Communicator& comm, ErrorHandler& errhandler) {
  comm.set_error_handler(errhandler);
}

void Comm_get_errhandler(Communicator& comm, MPI_Errhandler& errhandler) {
  errhandler = Publish(comm.error_handler());
}

void Comm_call_errhandler(Communicator& comm, int errorcode) {
  HandleError(&comm, {errorcode, "the program raised an error"});
}

void Errhandler_free(MPI_Errhandler& errhandler) {
  Withdraw(Resolve<ErrorHandler>(errhandler, "errhandler"), errhandler);
}

}  // namespace limpid::api
