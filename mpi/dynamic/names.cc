#include "mpi/dynamic/names.h"

#include <fcntl.h>
#include <unistd.h>

#include <map>
#include <optional>

#include "base/hash.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi::dynamic {
namespace {

class NameStore {
 public:
  virtual ~NameStore() = default;
  // Returns false if the name is taken.
  virtual bool Add(const std::string& service, const std::string& port) = 0;
  virtual std::optional<std::string> Find(const std::string& service) = 0;
  virtual void Remove(const std::string& service) = 0;
};

class InProcess final : public NameStore {
  bool Add(const std::string& service, const std::string& port) override {
    return ports_.emplace(service, port).second;
  }
  std::optional<std::string> Find(const std::string& service) override {
    return ports_.contains(service) ? std::optional(ports_[service]) : std::nullopt;
  }
  void Remove(const std::string& service) override { ports_.erase(service); }

  std::map<std::string, std::string> ports_;
};

class InLauncher final : public NameStore {
  static std::optional<PmiMessage> Ask(std::string_view verb, const std::string& service,
                                       std::string_view more = "") {
    PmiMessage reply = runtime().job.Request(
        Cat("cmd=", verb, "_name service=", PercentEncoded(service), more), Cat(verb, "_result"));
    return reply.Number("rc").value_or(0) == 0 ? std::optional(std::move(reply)) : std::nullopt;
  }

  bool Add(const std::string& service, const std::string& port) override {
    return Ask("publish", service, Cat(" port=", PercentEncoded(port))).has_value();
  }
  std::optional<std::string> Find(const std::string& service) override {
    const std::optional<PmiMessage> reply = Ask("lookup", service);
    return reply ? std::optional(PercentDecoded(reply->Field("port"))) : std::nullopt;
  }
  void Remove(const std::string& service) override { Ask("unpublish", service); }
};

// A port's name holds a secret, so only the user may read these files.
class InDirectory final : public NameStore {
  static std::string PathOf(const std::string& service) {
    return Cat(runtime().parameters.Text(Parameter::kNameDirectory), "/limpid-name-",
               Hex(Hash(service)));
  }

  bool Add(const std::string& service, const std::string& port) override {
    // A link makes the file appear whole, and only if there is none.
    std::string draft = PathOf(service) + "-XXXXXX";
    const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
    const bool linked = file.is_open() && WriteAll(file.get(), port) &&
                        link(draft.c_str(), PathOf(service).c_str()) == 0;
    const int cause = errno;
    if (file.is_open()) unlink(draft.c_str());
    if (!linked && cause != EEXIST)
      Raise(MPI_ERR_SERVICE, "cannot write '", PathOf(service), "': ", std::strerror(cause));
    return linked;
  }
  std::optional<std::string> Find(const std::string& service) override {
    return ReadFile(PathOf(service), MPI_MAX_PORT_NAME);
  }
  void Remove(const std::string& service) override { unlink(PathOf(service).c_str()); }
};

// What this process has published is withdrawn when it finalizes.
struct Names final : Service {
  Names() {
    if (!runtime().parameters.Text(Parameter::kNameDirectory).empty()) {
      store = std::make_unique<InDirectory>();
    } else if (runtime().job.has_launcher()) {
      store = std::make_unique<InLauncher>();
    }
  }
  ~Names() override {
    for (const auto& [service, port] : published) {
      try {
        if (store->Find(service) == port) store->Remove(service);
      } catch (const Failure&) {
        break;  // The launcher is gone, and the names with it.
      }
    }
  }

  std::unique_ptr<NameStore> store = std::make_unique<InProcess>();
  std::map<std::string, std::string> published;
};

}  // namespace

void PublishName(std::string_view service, std::string_view port) {
  auto& names = runtime().service<Names>();
  if (service.empty() || port.size() >= MPI_MAX_PORT_NAME)
    Raise(MPI_ERR_ARG, "a service needs a name, and a port's name has under ", MPI_MAX_PORT_NAME,
          " bytes");
  if (!names.store->Add(std::string(service), std::string(port)))
    Raise(MPI_ERR_SERVICE, "the name '", service, "' is published already");
  names.published[std::string(service)] = port;
}

void UnpublishName(std::string_view service, std::string_view port) {
  auto& names = runtime().service<Names>();
  if (names.store->Find(std::string(service)) != port)
    Raise(MPI_ERR_SERVICE, "the name '", service, "' is not published with that port");
  names.store->Remove(std::string(service));
  names.published.erase(std::string(service));
}

std::string LookUpName(std::string_view service) {
  const std::optional<std::string> port =
      runtime().service<Names>().store->Find(std::string(service));
  if (!port)
    Raise(MPI_ERR_NAME, "the name '", service,
          "' is not published; jobs of separate launchers share names by mpi_name_directory");
  return *port;
}

}  // namespace limpid::mpi::dynamic
