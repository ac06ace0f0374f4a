#include "mpi/object/error_codes.h"

#include <algorithm>
#include <map>

#include "mpi/object/error.h"

namespace limpid::mpi::error_codes {
namespace {

struct PredefinedClass {
  int value;
  const char* text;
};

#define LIMPID_CLASS(name, text) {name, #name ": " text}
constexpr PredefinedClass kClasses[] = {
    LIMPID_CLASS(MPI_SUCCESS, "no error"),
    LIMPID_CLASS(MPI_ERR_BUFFER, "invalid buffer"),
    LIMPID_CLASS(MPI_ERR_COUNT, "invalid count"),
    LIMPID_CLASS(MPI_ERR_TYPE, "invalid datatype"),
    LIMPID_CLASS(MPI_ERR_TAG, "invalid tag"),
    LIMPID_CLASS(MPI_ERR_COMM, "invalid communicator"),
    LIMPID_CLASS(MPI_ERR_RANK, "invalid rank"),
    LIMPID_CLASS(MPI_ERR_REQUEST, "invalid request"),
    LIMPID_CLASS(MPI_ERR_ROOT, "invalid root"),
    LIMPID_CLASS(MPI_ERR_GROUP, "invalid group"),
    LIMPID_CLASS(MPI_ERR_OP, "invalid operation"),
    LIMPID_CLASS(MPI_ERR_TOPOLOGY, "invalid topology"),
    LIMPID_CLASS(MPI_ERR_DIMS, "invalid dimensions"),
    LIMPID_CLASS(MPI_ERR_ARG, "invalid argument"),
    LIMPID_CLASS(MPI_ERR_UNKNOWN, "unknown error"),
    LIMPID_CLASS(MPI_ERR_TRUNCATE, "message longer than its receive buffer"),
    LIMPID_CLASS(MPI_ERR_OTHER, "error of no other class"),
    LIMPID_CLASS(MPI_ERR_INTERN, "internal error"),
    LIMPID_CLASS(MPI_ERR_PENDING, "request still pending"),
    LIMPID_CLASS(MPI_ERR_IN_STATUS, "the error codes are in the statuses"),
    LIMPID_CLASS(MPI_ERR_ACCESS, "permission denied"),
    LIMPID_CLASS(MPI_ERR_AMODE, "invalid access mode"),
    LIMPID_CLASS(MPI_ERR_ASSERT, "invalid assertion"),
    LIMPID_CLASS(MPI_ERR_BAD_FILE, "invalid file name"),
    LIMPID_CLASS(MPI_ERR_BASE, "invalid base address"),
    LIMPID_CLASS(MPI_ERR_CONVERSION, "data conversion failed"),
    LIMPID_CLASS(MPI_ERR_DISP, "invalid displacement"),
    LIMPID_CLASS(MPI_ERR_DUP_DATAREP, "data representation already registered"),
    LIMPID_CLASS(MPI_ERR_FILE_EXISTS, "file exists"),
    LIMPID_CLASS(MPI_ERR_FILE_IN_USE, "file in use"),
    LIMPID_CLASS(MPI_ERR_FILE, "invalid file handle"),
    LIMPID_CLASS(MPI_ERR_INFO_KEY, "invalid info key"),
    LIMPID_CLASS(MPI_ERR_INFO_NOKEY, "no such info key"),
    LIMPID_CLASS(MPI_ERR_INFO_VALUE, "invalid info value"),
    LIMPID_CLASS(MPI_ERR_INFO, "invalid info object"),
    LIMPID_CLASS(MPI_ERR_IO, "input or output failed"),
    LIMPID_CLASS(MPI_ERR_KEYVAL, "invalid attribute key"),
    LIMPID_CLASS(MPI_ERR_LOCKTYPE, "invalid lock type"),
    LIMPID_CLASS(MPI_ERR_NAME, "no such service name"),
    LIMPID_CLASS(MPI_ERR_NO_MEM, "out of memory"),
    LIMPID_CLASS(MPI_ERR_NOT_SAME, "arguments differ between ranks"),
    LIMPID_CLASS(MPI_ERR_NO_SPACE, "out of disk space"),
    LIMPID_CLASS(MPI_ERR_NO_SUCH_FILE, "no such file"),
    LIMPID_CLASS(MPI_ERR_PORT, "invalid port name"),
    LIMPID_CLASS(MPI_ERR_QUOTA, "quota exceeded"),
    LIMPID_CLASS(MPI_ERR_READ_ONLY, "read-only file"),
    LIMPID_CLASS(MPI_ERR_RMA_ATTACH, "memory cannot be attached"),
    LIMPID_CLASS(MPI_ERR_RMA_CONFLICT, "conflicting accesses to a window"),
    LIMPID_CLASS(MPI_ERR_RMA_RANGE, "access outside the window"),
    LIMPID_CLASS(MPI_ERR_RMA_SHARED, "memory cannot be shared"),
    LIMPID_CLASS(MPI_ERR_RMA_SYNC, "wrong RMA synchronization"),
    LIMPID_CLASS(MPI_ERR_SERVICE, "service name not published"),
    LIMPID_CLASS(MPI_ERR_SIZE, "invalid size"),
    LIMPID_CLASS(MPI_ERR_SPAWN, "processes could not be started"),
    LIMPID_CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "unsupported data representation"),
    LIMPID_CLASS(MPI_ERR_UNSUPPORTED_OPERATION, "unsupported operation"),
    LIMPID_CLASS(MPI_ERR_WIN, "invalid window"),
    LIMPID_CLASS(MPI_ERR_RMA_FLAVOR, "wrong flavour of window"),
    LIMPID_CLASS(MPI_ERR_PROC_ABORTED, "a peer has aborted"),
    LIMPID_CLASS(MPI_ERR_VALUE_TOO_LARGE, "value too large to store"),
    LIMPID_CLASS(MPI_ERR_SESSION, "invalid session"),
    LIMPID_CLASS(MPI_ERR_ERRHANDLER, "invalid error handler"),
    LIMPID_CLASS(MPI_ERR_ABI, "invalid use of the ABI"),
    LIMPID_CLASS(MPI_T_ERR_CANNOT_INIT, "the tool interface cannot start now"),
    LIMPID_CLASS(MPI_T_ERR_NOT_ACCESSIBLE, "not accessible now"),
    LIMPID_CLASS(MPI_T_ERR_NOT_INITIALIZED, "the tool interface is not started"),
    LIMPID_CLASS(MPI_T_ERR_NOT_SUPPORTED, "not supported"),
    LIMPID_CLASS(MPI_T_ERR_MEMORY, "out of memory"),
    LIMPID_CLASS(MPI_T_ERR_INVALID, "invalid use of the tool interface"),
    LIMPID_CLASS(MPI_T_ERR_INVALID_INDEX, "invalid index"),
    LIMPID_CLASS(MPI_T_ERR_INVALID_ITEM, "invalid item of an enumeration"),
    LIMPID_CLASS(MPI_T_ERR_INVALID_SESSION, "invalid session of performance variables"),
    LIMPID_CLASS(MPI_T_ERR_INVALID_HANDLE, "invalid handle"),
    LIMPID_CLASS(MPI_T_ERR_INVALID_NAME, "no such name"),
    LIMPID_CLASS(MPI_T_ERR_OUT_OF_HANDLES, "no more handles"),
    LIMPID_CLASS(MPI_T_ERR_OUT_OF_SESSIONS, "no more sessions"),
    LIMPID_CLASS(MPI_T_ERR_CVAR_SET_NOT_NOW, "the variable cannot be set now"),
    LIMPID_CLASS(MPI_T_ERR_CVAR_SET_NEVER, "the variable can no longer be set"),
    LIMPID_CLASS(MPI_T_ERR_PVAR_NO_WRITE, "the variable cannot be written or reset"),
    LIMPID_CLASS(MPI_T_ERR_PVAR_NO_STARTSTOP, "the variable cannot be started or stopped"),
    LIMPID_CLASS(MPI_T_ERR_PVAR_NO_ATOMIC, "the variable cannot be read and reset at once"),
    LIMPID_CLASS(MPI_ERR_LASTCODE, "the last predefined error code"),
};

struct UserCode {
  int error_class;
  std::string text;
};

std::map<int, UserCode> user_codes;
std::map<int, std::string> last_causes;

const PredefinedClass* FindPredefined(int code) {
  const auto* found = std::ranges::find(kClasses, code, &PredefinedClass::value);
  return found == std::end(kClasses) ? nullptr : found;
}

UserCode& RequireUserCode(int code, const char* argument) {
  const auto found = user_codes.find(code);
  if (found == user_codes.end()) {
    RaiseArgument(MPI_ERR_ARG, argument, "is ", code, ", which the program has not added");
  }
  return found->second;
}

void Erase(int code, const char* argument) {
  if (!user_codes[code].text.empty()) {
    RaiseArgument(MPI_ERR_ARG, argument, "still has a string; remove that first");
  }
  user_codes.erase(code);
  LastUsed() = user_codes.empty() ? MPI_ERR_LASTCODE : user_codes.rbegin()->first;
}

}  // namespace

std::optional<int> ClassOf(int code) {
  if (FindPredefined(code) != nullptr) return code;
  const auto found = user_codes.find(code);
  if (found == user_codes.end()) return std::nullopt;
  return found->second.error_class;
}

std::string Describe(int code) {
  if (const PredefinedClass* predefined = FindPredefined(code)) return predefined->text;
  const auto found = user_codes.find(code);
  return found == user_codes.end() ? Cat("error code ", code) : found->second.text;
}

std::string DescribeWithLastCause(int code) {
  const auto cause = last_causes.find(code);
  if (cause == last_causes.end() || user_codes.contains(code)) return Describe(code);
  return Cat(Describe(code), " (last in ", cause->second, ")");
}

void RememberCause(int code, std::string cause) { last_causes[code] = std::move(cause); }

int AddClass() {
  const int error_class = ++LastUsed();
  user_codes[error_class] = {error_class, {}};
  return error_class;
}

int AddCode(int error_class) {
  if (ClassOf(error_class) != error_class) {
    RaiseArgument(MPI_ERR_ARG, "errorclass", "is ", error_class, ", which is no error class");
  }
  const int code = ++LastUsed();
  user_codes[code] = {error_class, {}};
  return code;
}

void SetString(int code, std::string_view text) {
  if (text.size() >= MPI_MAX_ERROR_STRING) {
    RaiseArgument(MPI_ERR_ARG, "string", "is longer than ", MPI_MAX_ERROR_STRING - 1, " bytes");
  }
  RequireUserCode(code, "errorcode").text = text;
}

void RemoveClass(int error_class) {
  if (RequireUserCode(error_class, "errorclass").error_class != error_class) {
    RaiseArgument(MPI_ERR_ARG, "errorclass", "is a code, not a class");
  }
  for (const auto& [code, entry] : user_codes) {
    if (entry.error_class == error_class && code != error_class) {
      RaiseArgument(MPI_ERR_ARG, "errorclass", "still has the code ", code, "; remove that first");
    }
  }
  Erase(error_class, "errorclass");
}

void RemoveCode(int code) {
  if (RequireUserCode(code, "errorcode").error_class == code) {
    RaiseArgument(MPI_ERR_ARG, "errorcode", "is a class, not a code");
  }
  Erase(code, "errorcode");
}

void RemoveString(int code) { RequireUserCode(code, "errorcode").text.clear(); }

int& LastUsed() {
  static int last_used = MPI_ERR_LASTCODE;
  return last_used;
}

}  // namespace limpid::mpi::error_codes
