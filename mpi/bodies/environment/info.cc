#include "mpi/api/info.h"

#include "base/descriptor.h"
#include "job/launch_protocol.h"
#include "mpi/api/arguments.h"
#include "mpi/object/user_strings.h"
#include "mpi/runtime/runtime.h"

namespace limpid::api {

using namespace mpi;

namespace {

std::string_view CheckKey(std::string_view key) {
  if (key.empty() || key.size() >= MPI_MAX_INFO_KEY) {
    RaiseArgument(MPI_ERR_INFO_KEY, "key", "must have 1 to ", MPI_MAX_INFO_KEY - 1, " bytes");
  }
  return key;
}

Info& Changeable(Info& info) {
  if (info.is_predefined()) RaiseArgument(MPI_ERR_INFO, "info", "is MPI_INFO_ENV, which is fixed");
  return info;
}

const std::string* Lookup(const Info& info, std::string_view key, int& flag) {
  const std::string* value = info.Find(CheckKey(key));
  flag = value != nullptr;
  return value;
}

}  // namespace

void Info_create(MPI_Info& info) { info = Publish(*Make<Info>()); }

void Info_create_env(int /*argc*/, char** /*argv*/, MPI_Info& info) {
  constexpr size_t kMaxCommandLine = 1 << 20;
  const Ref environment = Make<Info>();
  const auto set = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) environment->Set(key, value.substr(0, MPI_MAX_INFO_VAL - 1));
  };
  std::string words = ReadFile("/proc/self/cmdline", kMaxCommandLine).value_or("");
  const size_t command_end = std::min(words.find('\0'), words.size());
  for (char& letter : words) letter = letter == '\0' ? ' ' : letter;
  set("command", std::string_view(words).substr(0, command_end));
  set("argv", Trim(std::string_view(words).substr(command_end)));
  set("host", HostName());
  const char* launched = std::getenv(launch::kSize);
  set("maxprocs", Runtime::instance != nullptr ? Cat(runtime().job.size())
                  : launched != nullptr        ? launched
                                               : "1");
  set("mpi_memory_alloc_kinds", kMemoryKinds);
  info = Publish(*environment);
}

void Info_dup(Info& info, MPI_Info& newinfo) {
  newinfo = Publish(*Make<Info>(static_cast<const KeyValues&>(info)));
}

void Info_free(MPI_Info& info) { Withdraw(Changeable(Resolve<Info>(info, "info")), info); }

void Info_set(Info& info, std::string_view key, std::string_view value) {
  if (value.size() >= MPI_MAX_INFO_VAL) {
    RaiseArgument(MPI_ERR_INFO_VALUE, "value", "is longer than ", MPI_MAX_INFO_VAL - 1, " bytes");
  }
  Changeable(info).Set(CheckKey(key), value);
}

void Info_delete(Info& info, std::string_view key) {
  if (!Changeable(info).Erase(CheckKey(key))) {
    RaiseArgument(MPI_ERR_INFO_NOKEY, "key", "is '", key, "', which is not set");
  }
}

void Info_get(Info& info, std::string_view key, int valuelen, char* value, int& flag) {
  const size_t capacity = size_t{1} + arg::Length(valuelen, "valuelen");
  if (const std::string* found = Lookup(info, key, flag)) ReturnString(*found, value, capacity);
}

void Info_get_string(Info& info, std::string_view key, int& buflen, char* value, int& flag) {
  const std::span<char> space = arg::OutArray(value, "value", arg::Length(buflen, "buflen"));
  if (const std::string* found = Lookup(info, key, flag)) {
    if (!space.empty()) ReturnString(*found, space.data(), space.size());
    buflen = static_cast<int>(found->size()) + 1;
  }
}

void Info_get_valuelen(Info& info, std::string_view key, int& valuelen, int& flag) {
  if (const std::string* found = Lookup(info, key, flag))
    valuelen = static_cast<int>(found->size());
}

void Info_get_nkeys(Info& info, int& nkeys) { nkeys = static_cast<int>(info.entries().size()); }

void Info_get_nthkey(Info& info, int n, char* key) {
  if (n < 0 || n >= std::ssize(info.entries())) {
    RaiseArgument(MPI_ERR_ARG, "n", "is ", n, ", but the info object has ",
                  Plural(std::ssize(info.entries()), "key"));
  }
  ReturnString(info.entries()[n].key, key, MPI_MAX_INFO_KEY);
}

}  // namespace limpid::api
