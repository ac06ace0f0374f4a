#include "mpi/api/arguments.h"
#include "mpi/api/tool_interface.h"
#include "mpi/bodies/tool/tool_results.h"
#include "mpi/tool/control_variables.h"
#include "mpi/tool/performance_variables.h"

namespace limpid::api {

using namespace mpi;
using tool::ControlVariable;
using tool::PerformanceSession;
using tool::PerformanceVariable;

namespace {

using Value = unsigned long long;

PerformanceVariable& VariableIn(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  const auto& variables = Resolve<PerformanceSession>(session, "pe_session").variables;
  auto& variable = Resolve<PerformanceVariable>(handle, "handle");
  if (std::ranges::count(variables, &variable) == 0)
    RaiseArgument(MPI_T_ERR_INVALID_HANDLE, "handle", "is of another session");
  return variable;
}

// MPI_T_PVAR_ALL_HANDLES stands for the session's counters.
void ForEach(MPI_T_pvar_session session, MPI_T_pvar_handle handle,
             FunctionRef<void(PerformanceVariable&)> action) {
  if (handle != MPI_T_PVAR_ALL_HANDLES) {
    action(VariableIn(session, handle));
    return;
  }
  for (PerformanceVariable* variable :
       Resolve<PerformanceSession>(session, "pe_session").variables) {
    if (variable->spec.is_counter()) action(*variable);
  }
}

}  // namespace

void T_cvar_get_num(int& num_cvar) { num_cvar = static_cast<int>(AllParameters().size()); }

void T_cvar_get_index(std::string_view name, int& cvar_index) {
  cvar_index = IndexOf(AllParameters(), name);
}

void T_cvar_get_info(int cvar_index, char* name, int* name_len, int* verbosity,
                     MPI_Datatype* datatype, MPI_T_enum* enumtype, char* desc, int* desc_len,
                     int* bind, int* scope) {
  const ParameterSpec& spec = AtIndex(AllParameters(), cvar_index);
  GiveString(spec.name, name, name_len);
  GiveString(spec.help, desc, desc_len);
  Give(verbosity, MPI_T_VERBOSITY_USER_BASIC);
  Give(datatype, ControlVariable::TypeOf(spec));
  Give(enumtype, spec.type == ParameterSpec::Type::kChoice
                     ? HandleCast<MPI_T_enum>(kFirstChoiceEnum + cvar_index)
                     : MPI_T_ENUM_NULL);
  Give(bind, MPI_T_BIND_NO_OBJECT);
  Give(scope, MPI_T_SCOPE_ALL_EQ);
}

void T_cvar_handle_alloc(int cvar_index, void* /*obj_handle*/, MPI_T_cvar_handle& handle,
                         int& count) {
  const Ref variable = Make<ControlVariable>(AtIndex(AllParameters(), cvar_index));
  handle = Publish(*variable);
  count = variable->count();
}

void T_cvar_handle_free(MPI_T_cvar_handle& handle) {
  Withdraw(Resolve<ControlVariable>(handle, "handle"), handle);
}

void T_cvar_read(MPI_T_cvar_handle handle, void* buf) {
  Resolve<ControlVariable>(handle, "handle").Read(&arg::Out(static_cast<char*>(buf), "buf"));
}

void T_cvar_write(MPI_T_cvar_handle handle, const void* buf) {
  Resolve<ControlVariable>(handle, "handle").Write(&arg::Out(static_cast<const char*>(buf), "buf"));
}

void T_pvar_get_num(int& num_pvar) { num_pvar = static_cast<int>(tool::AllMeasures().size()); }

void T_pvar_get_index(std::string_view name, int var_class, int& pvar_index) {
  const int index = IndexOf(tool::AllMeasures(), name);
  if (tool::AllMeasures()[index].var_class != var_class)
    Raise(MPI_T_ERR_INVALID_NAME, name, " is of another class");
  pvar_index = index;
}

void T_pvar_get_info(int pvar_index, char* name, int* name_len, int* verbosity, int* var_class,
                     MPI_Datatype* datatype, MPI_T_enum* enumtype, char* desc, int* desc_len,
                     int* bind, int* readonly, int* continuous, int* atomic) {
  const tool::MeasureSpec& spec = AtIndex(tool::AllMeasures(), pvar_index);
  GiveString(spec.name, name, name_len);
  GiveString(spec.help, desc, desc_len);
  Give(verbosity, MPI_T_VERBOSITY_USER_BASIC);
  Give(var_class, spec.var_class);
  Give(datatype, MPI_UNSIGNED_LONG_LONG);
  Give(enumtype, MPI_T_ENUM_NULL);
  Give(bind, MPI_T_BIND_NO_OBJECT);
  Give(readonly, !spec.is_counter());
  Give(continuous, !spec.is_counter());
  Give(atomic, spec.is_counter());
}

void T_pvar_session_create(MPI_T_pvar_session& pe_session) {
  pe_session = Publish(*Make<PerformanceSession>());
}

void T_pvar_session_free(MPI_T_pvar_session& pe_session) {
  auto& session = Resolve<PerformanceSession>(pe_session, "pe_session");
  for (PerformanceVariable* variable : session.variables)
    PerformanceVariable::handles.Withdraw(*variable);
  Withdraw(session, pe_session);
}

void T_pvar_handle_alloc(MPI_T_pvar_session pe_session, int pvar_index, void* /*obj_handle*/,
                         MPI_T_pvar_handle& handle, int& count) {
  auto& session = Resolve<PerformanceSession>(pe_session, "pe_session");
  const Ref variable = Make<PerformanceVariable>(AtIndex(tool::AllMeasures(), pvar_index));
  handle = Publish(*variable);
  session.variables.push_back(variable.get());
  count = 1;
}

void T_pvar_handle_free(MPI_T_pvar_session pe_session, MPI_T_pvar_handle& handle) {
  PerformanceVariable& variable = VariableIn(pe_session, handle);
  std::erase(Find<PerformanceSession>(pe_session)->variables, &variable);
  Withdraw(variable, handle);
}

void T_pvar_start(MPI_T_pvar_session pe_session, MPI_T_pvar_handle handle) {
  ForEach(pe_session, handle, [](PerformanceVariable& variable) { variable.SetRunning(true); });
}

void T_pvar_stop(MPI_T_pvar_session pe_session, MPI_T_pvar_handle handle) {
  ForEach(pe_session, handle, [](PerformanceVariable& variable) { variable.SetRunning(false); });
}

void T_pvar_reset(MPI_T_pvar_session pe_session, MPI_T_pvar_handle handle) {
  ForEach(pe_session, handle, [](PerformanceVariable& variable) { variable.Write(0); });
}

void T_pvar_read(MPI_T_pvar_session pe_session, MPI_T_pvar_handle handle, void* buf) {
  arg::Out(static_cast<Value*>(buf), "buf") = VariableIn(pe_session, handle).Read();
}

void T_pvar_write(MPI_T_pvar_session pe_session, MPI_T_pvar_handle handle, const void* buf) {
  VariableIn(pe_session, handle).Write(arg::InOut(static_cast<const Value*>(buf), "buf"));
}

void T_pvar_readreset(MPI_T_pvar_session pe_session, MPI_T_pvar_handle handle, void* buf) {
  T_pvar_read(pe_session, handle, buf);
  VariableIn(pe_session, handle).Write(0);
}

}  // namespace limpid::api
