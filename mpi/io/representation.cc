#include "mpi/io/representation.h"

#include <list>

#include "mpi/datatype/basic_runs.h"
#include "mpi/datatype/external32.h"
#include "mpi/datatype/unpacked.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi::io {
namespace {

void RequireConverted(int code, const std::string& name) {
  if (code != MPI_SUCCESS)
    Raise(MPI_ERR_CONVERSION, "a conversion function of '", name, "' returned ", code);
}

Unpacked AsDeclared(const ConstBuffer& model, ConstBytes packed) {
  Datatype& type = model.type().declared();
  return {packed, &type == &model.type() ? model.count() : model.size() / type.size(), type};
}

void CopyUnconverted(ConstBytes from, Bytes to, const std::string& name) {
  if (from.size() != to.size())
    Raise(MPI_ERR_CONVERSION, "'", name,
          "' has no conversion function, but other sizes than memory");
  CopyBytes(to.data(), from);
}

}  // namespace

struct Representation::Registry final : Service {
  const Representation* Find(std::string_view name) const {
    const auto found = std::ranges::find(all, name, &Representation::name);
    return found == all.end() ? nullptr : &*found;
  }

  std::list<Representation> all{Representation("native"), Representation("internal"),
                                Representation(external32::kName, &external32::SizeOf)};
};

void Representation::Register(std::string_view name, Conversion read, Conversion write,
                              Extent extent) {
  auto& registry = runtime().service<Registry>();
  if (name.empty() || name.size() >= MPI_MAX_DATAREP_STRING)
    RaiseArgument(MPI_ERR_ARG, "datarep", "must have 1 to ", MPI_MAX_DATAREP_STRING - 1, " bytes");
  if (registry.Find(name) != nullptr)
    RaiseArgument(MPI_ERR_DUP_DATAREP, "datarep", "is '", name, "', which exists");
  registry.all.push_back(
      Representation(name, std::move(extent), std::move(read), std::move(write)));
}

const Representation& Representation::Named(std::string_view name) {
  const auto& registry = runtime().service<Registry>();
  const Representation* found = registry.Find(name);
  if (found == nullptr) found = registry.Find(Lowercase(name));
  if (found == nullptr)
    RaiseArgument(MPI_ERR_UNSUPPORTED_DATAREP, "datarep", "is '", name,
                  "', which is not registered");
  return *found;
}

Count Representation::SizeOf(const ConstBuffer& buffer) const {
  if (is_native() || buffer.size() == 0) return buffer.size();
  return CheckedProduct(buffer.count(), SumOverBasicTypes(buffer.type(), extent_));
}

void Representation::Encode(const ConstBuffer& model, ConstBytes packed, Bytes stored) const {
  if (name_ == external32::kName) {
    external32::Encode(model.type(), model.count(), packed, stored);
  } else if (write_) {
    const Unpacked user = AsDeclared(model, packed);
    RequireConverted(
        write_(user.buffer(), model.count() * model.type().map().element_count, stored.data()),
        name_);
  } else {
    CopyUnconverted(packed, stored, name_);
  }
}

Count Representation::Decode(const ConstBuffer& model, Bytes stored, Count valid,
                             Bytes packed) const {
  Count elements = model.count() * model.type().map().element_count;
  Count size = model.size();
  if (valid < std::ssize(stored)) {
    std::ranges::fill(stored.subspan(valid), std::byte{0});
    elements = size = 0;
    ForEachBasicRun(model.type(), model.count(), [&](const Datatype& basic, Count repeats) {
      const Count each = valid == 0 ? 1 : extent_(basic);
      const Count whole = std::min(repeats, valid / each);
      elements += whole;
      size += whole * basic.size();
      valid = whole == repeats ? valid - whole * each : 0;
    });
  }
  if (name_ == external32::kName) {
    external32::Decode(model.type(), model.count(), stored, packed);
  } else if (read_) {
    const Unpacked user = AsDeclared(model, {});
    RequireConverted(read_(user.buffer(), elements, stored.data()), name_);
    user.buffer().Pack(0, packed);
  } else {
    CopyUnconverted(stored, packed, name_);
  }
  return size;
}

}  // namespace limpid::mpi::io
