#include "job/pmix_client.h"

#include <cstdlib>

#include "base/error.h"

namespace limpid {
namespace {

constexpr uint16_t kBool = 1;
constexpr uint16_t kString = 3;
constexpr uint16_t kUint32 = 14;
constexpr uint8_t kEverywhere = 3;
constexpr void* kNoInfo = nullptr;
constexpr size_t kNone = 0;

struct Value {
  uint16_t type;
  union {
    char* string;
    uint32_t number;
    std::array<uint64_t, 3> room;
  };
};

struct Info {
  std::array<char, 512> key;
  uint32_t flags;
  Value value;
};

}  // namespace

template <class... Arguments>
int PmixClient::Call(const char* function, Arguments... arguments) const {
  auto* found = library_.Find<int(Arguments...)>(function);
  if (found == nullptr) Fail("libpmix.so.2 lacks ", function);
  return found(arguments...);
}

template <class... Arguments>
void PmixClient::Require(const char* function, Arguments... arguments) const {
  const int status = Call(function, arguments...);
  if (status == 0) return;
  Fail("cannot talk to the PMIx launcher (PMIX_RANK is set): ", function, " gave ",
       library_.Find<const char*(int)>("PMIx_Error_string")(status),
       "; use srun --mpi=pmi2, or Limpid's mpiexec");
}

PmixClient::PmixClient() {
  if (!library_.is_loaded()) {
    Fail(
        "a PMIx launcher started this rank (PMIX_RANK is set), but libpmix.so.2 cannot be loaded; ",
        "install it, or use srun --mpi=pmi2 or Limpid's mpiexec");
  }
  Require("PMIx_Init", &self_, kNoInfo, kNone);
}

std::optional<std::string> PmixClient::Get(uint32_t rank, std::string_view key) const {
  const Process owner{self_.job, rank};
  Value* value = nullptr;
  if (Call("PMIx_Get", &owner, std::string(key).c_str(), kNoInfo, kNone, &value) != 0) return {};
  std::optional<std::string> text;
  if (value->type == kUint32) text = Cat(value->number);
  if (value->type == kString) {
    text = value->string;
    std::free(value->string);
  }
  std::free(value);
  return text;
}

void PmixClient::Put(std::string_view key, std::string_view value) const {
  std::string text(value);
  Value wrapped{kString, {text.data()}};
  Require("PMIx_Put", kEverywhere, std::string(key).c_str(), &wrapped);
}

void PmixClient::Barrier() const {
  Require("PMIx_Commit");
  // Fetched on demand, what a rank has put since its first fence may be missing.
  const Info collect{{"pmix.collect"}, 0, {kBool, {.number = 1}}};
  Require("PMIx_Fence", kNoInfo, kNone, &collect, size_t{1});
}

void PmixClient::Finalize() const { Require("PMIx_Finalize", kNoInfo, kNone); }

PmixClient::AbortFunction* PmixClient::abort_function() const {
  return library_.Find<AbortFunction>("PMIx_Abort");
}

}  // namespace limpid
