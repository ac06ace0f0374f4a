#pragma once

#include <functional>
#include <string>

#include "mpi/datatype/buffer.h"

namespace limpid::mpi::io {

// How data is stored in a file.
class Representation {
 public:
  // Converts `elements` basic elements between a buffer in the user's layout and the file's form.
  // Returns an error code.
  using Conversion = std::function<int(const Buffer& user, Count elements, void* stored)>;
  using Extent = std::function<Count(const Datatype& basic)>;

  // An empty conversion leaves the data as it is.
  static void Register(std::string_view name, Conversion read, Conversion write, Extent extent);
  static const Representation& Named(std::string_view name);

  const std::string& name() const { return name_; }
  bool is_native() const { return !extent_; }

  Count SizeOfBasic(const Datatype& basic) const {
    return is_native() ? basic.size() : extent_(basic);
  }
  Count SizeOf(const ConstBuffer& buffer) const;

  // These are not for a native one. `packed` is the packed form of `model`.
  void Encode(const ConstBuffer& model, ConstBytes packed, Bytes stored) const;
  // Only the first `valid` bytes of `stored` are from the file. Returns how many of `packed` are.
  Count Decode(const ConstBuffer& model, Bytes stored, Count valid, Bytes packed) const;

 private:
  struct Registry;

  explicit Representation(std::string_view name, Extent extent = {}, Conversion read = {},
                          Conversion write = {})
      : name_(name), extent_(std::move(extent)), read_(std::move(read)), write_(std::move(write)) {}

  std::string name_;
  Extent extent_;
  Conversion read_;
  Conversion write_;
};

}  // namespace limpid::mpi::io
