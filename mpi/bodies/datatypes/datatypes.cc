#include "mpi/api/datatypes.h"

#include <algorithm>

#include "mpi/api/arguments.h"
#include "mpi/datatype/basic_runs.h"
#include "mpi/datatype/external32.h"
#include "mpi/datatype/lending.h"
#include "mpi/object/user_strings.h"

namespace limpid::api {

using namespace mpi;

namespace {

const Contents& ContentsFor(Form form, const Datatype& type) {
  if (form == Form::kInt && !type.contents.large_counts.empty()) {
    RaiseArgument(MPI_ERR_TYPE, "datatype",
                  "was made by a _c constructor; use this call's _c form");
  }
  return type.contents;
}

void RequireRoom(size_t room, size_t needed, const char* name) {
  if (room < needed)
    RaiseArgument(MPI_ERR_ARG, name, "is ", room, ", but must be at least ", needed);
}

// The next `size` bytes of a buffer of packed data.
Buffer PackedPart(const void* base, Count capacity, Count position, Count size, const char* name) {
  if (position < 0 || position > capacity) {
    RaiseArgument(MPI_ERR_ARG, "position", "is ", position, ", but ", name, " has ", capacity,
                  " bytes");
  }
  if (size > capacity - position) {
    Raise(MPI_ERR_TRUNCATE, "the data takes ", size, " bytes, but ", name, " has ",
          capacity - position, " left");
  }
  if (base == nullptr && size != 0) RaiseArgument(MPI_ERR_BUFFER, name, "is a null pointer");
  return Buffer(BytesAt(AddressOf(base) + position, size));
}

void CopyBetweenUserBuffers(const ConstBuffer& from, const Buffer& to) {
  LentInput input;
  LentOutput output;
  output.Begin(to, Duration::kThisCall).CopyFrom(input.Begin(from, Duration::kThisCall));
  output.End(to.size());
}

void DeliverPacked(ConstBytes packed, const Buffer& to) {
  LentOutput output;
  output.Begin(to, Duration::kThisCall).CopyFrom(ConstBuffer(packed));
  output.End(to.size());
}

Count ExternalSize(std::string_view datarep, Count count, const Datatype& type) {
  if (datarep != external32::kName)
    RaiseArgument(MPI_ERR_UNSUPPORTED_DATAREP, "datarep", "is '", datarep,
                  "', but must be external32");
  return CheckedProduct(count, SumOverBasicTypes(type, &external32::SizeOf));
}

}  // namespace

void Type_commit(MPI_Datatype& datatype) {
  Resolve<Datatype>(datatype, "datatype").committed = true;
}

void Type_free(MPI_Datatype& datatype) {
  auto& type = Resolve<Datatype>(datatype, "datatype");
  if (type.is_elementary())
    RaiseArgument(MPI_ERR_TYPE, "datatype", "is predefined, and cannot be freed");
  if (type.has_one_handle()) type.attributes.DeleteAll();
  Withdraw(type, datatype);
}

void Type_size(Datatype& datatype, IntegerOut size) { size.Set(datatype.size()); }

void Type_size_x(Datatype& datatype, Count& size) { size = datatype.size(); }

void Type_get_extent(Datatype& datatype, IntegerOut lb, IntegerOut extent) {
  lb.Set(datatype.lower_bound());
  extent.Set(datatype.extent());
}

void Type_get_extent_x(Datatype& datatype, Count& lb, Count& extent) {
  Type_get_extent(datatype, IntegerOut(lb), IntegerOut(extent));
}

void Type_get_true_extent(Datatype& datatype, IntegerOut true_lb, IntegerOut true_extent) {
  true_lb.Set(datatype.true_bounds().low);
  true_extent.Set(datatype.true_bounds().length());
}

void Type_get_true_extent_x(Datatype& datatype, Count& true_lb, Count& true_extent) {
  Type_get_true_extent(datatype, IntegerOut(true_lb), IntegerOut(true_extent));
}

void Type_get_envelope(Form form, Datatype& datatype, IntegerOut num_integers,
                       IntegerOut num_addresses, IntegerOut num_large_counts,
                       IntegerOut num_datatypes, int& combiner) {
  const Contents& contents = ContentsFor(form, datatype);
  num_integers.Set(std::ssize(contents.integers));
  num_addresses.Set(std::ssize(contents.addresses));
  num_large_counts.Set(std::ssize(contents.large_counts));
  num_datatypes.Set(std::ssize(contents.types));
  combiner = contents.combiner;
}

void Type_get_contents(Form form, Datatype& datatype, std::span<int> integers,
                       std::span<MPI_Aint> addresses, std::span<Count> large_counts,
                       std::span<MPI_Datatype> datatypes) {
  const Contents& contents = ContentsFor(form, datatype);
  if (contents.combiner == MPI_COMBINER_NAMED) {
    RaiseArgument(MPI_ERR_TYPE, "datatype", "is predefined, and has no contents");
  }
  RequireRoom(integers.size(), contents.integers.size(), "max_integers");
  RequireRoom(addresses.size(), contents.addresses.size(), "max_addresses");
  RequireRoom(large_counts.size(), contents.large_counts.size(), "max_large_counts");
  RequireRoom(datatypes.size(), contents.types.size(), "max_datatypes");
  std::ranges::copy(contents.integers, integers.begin());
  std::ranges::copy(contents.addresses, addresses.begin());
  std::ranges::copy(contents.large_counts, large_counts.begin());
  std::ranges::transform(contents.types, datatypes.begin(),
                         [](const auto& type) { return Publish(*type); });
}

void Type_match_size(int typeclass, int size, MPI_Datatype& datatype) {
  const std::pair<int, MPI_Datatype> sized_types[] = {
      {MPI_TYPECLASS_INTEGER, MPI_INTEGER1},  {MPI_TYPECLASS_INTEGER, MPI_INTEGER2},
      {MPI_TYPECLASS_INTEGER, MPI_INTEGER4},  {MPI_TYPECLASS_INTEGER, MPI_INTEGER8},
      {MPI_TYPECLASS_INTEGER, MPI_INTEGER16}, {MPI_TYPECLASS_REAL, MPI_REAL4},
      {MPI_TYPECLASS_REAL, MPI_REAL8},        {MPI_TYPECLASS_REAL, MPI_REAL16},
      {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX8},  {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX16},
      {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX32}, {MPI_TYPECLASS_REAL, MPI_REAL2},
      {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX4}};
  for (const auto& [its_class, type] : sized_types) {
    if (its_class == typeclass && Find<Datatype>(type)->size() == size) {
      datatype = type;
      return;
    }
  }
  Raise(MPI_ERR_ARG, "the type class ", typeclass, " has no type of ", size, " bytes");
}

void Type_get_value_index(Datatype& value_type, Datatype& index_type, MPI_Datatype& pair_type) {
  pair_type = MPI_DATATYPE_NULL;
  for (MPI_Datatype pair : {MPI_FLOAT_INT, MPI_DOUBLE_INT, MPI_LONG_INT, MPI_2INT, MPI_SHORT_INT,
                            MPI_LONG_DOUBLE_INT, MPI_2REAL, MPI_2DOUBLE_PRECISION, MPI_2INTEGER}) {
    const std::vector<TypeMap::Part>& parts = Find<Datatype>(pair)->map().signature;
    if (parts.front().type.get() == &value_type && parts.back().type.get() == &index_type)
      pair_type = pair;
  }
}

void Type_set_name(Datatype& datatype, std::string_view type_name) {
  datatype.name = ObjectName(type_name);
}

void Type_get_name(MPI_Datatype datatype, char* type_name, int& resultlen) {
  resultlen =
      ReturnString(arg::NameOf<Datatype>(datatype, "datatype"), type_name, MPI_MAX_OBJECT_NAME);
}

void Get_address(const void* location, MPI_Aint& address) {
  address = static_cast<MPI_Aint>(AddressOf(location));
}

MPI_Aint Aint_add(MPI_Aint base, MPI_Aint disp) {
  return static_cast<MPI_Aint>(static_cast<Address>(base) + disp);
}

MPI_Aint Aint_diff(MPI_Aint addr1, MPI_Aint addr2) {
  return static_cast<MPI_Aint>(static_cast<Address>(addr1) - addr2);
}

void Pack_size(Count incount, Datatype& datatype, Communicator& /*comm*/, IntegerOut size) {
  size.Set(CheckedProduct(incount, datatype.size()));
}

void Pack(const ConstBuffer& inbuf, void* outbuf, Count outsize, IntegerOut position,
          Communicator& /*comm*/) {
  CopyBetweenUserBuffers(inbuf,
                         PackedPart(outbuf, outsize, position.Get(), inbuf.size(), "outbuf"));
  position.Set(position.Get() + inbuf.size());
}

void Unpack(const void* inbuf, Count insize, IntegerOut position, const Buffer& outbuf,
            Communicator& /*comm*/) {
  CopyBetweenUserBuffers(PackedPart(inbuf, insize, position.Get(), outbuf.size(), "inbuf"), outbuf);
  position.Set(position.Get() + outbuf.size());
}

void Pack_external_size(std::string_view datarep, Count incount, Datatype& datatype,
                        IntegerOut size) {
  size.Set(ExternalSize(datarep, incount, datatype));
}

void Pack_external(std::string_view datarep, const ConstBuffer& inbuf, void* outbuf, Count outsize,
                   IntegerOut position) {
  const Count size = ExternalSize(datarep, inbuf.count(), inbuf.type());
  const Buffer part = PackedPart(outbuf, outsize, position.Get(), size, "outbuf");
  const ByteArray native(inbuf.size());
  const ByteArray external(size);
  LentInput input;
  input.Begin(inbuf, Duration::kThisCall).Pack(0, native.bytes());
  external32::Encode(inbuf.type(), inbuf.count(), native.bytes(), external.bytes());
  DeliverPacked(external.bytes(), part);
  position.Set(position.Get() + size);
}

void Unpack_external(std::string_view datarep, const void* inbuf, Count insize, IntegerOut position,
                     const Buffer& outbuf) {
  const Count size = ExternalSize(datarep, outbuf.count(), outbuf.type());
  const Buffer part = PackedPart(inbuf, insize, position.Get(), size, "inbuf");
  const ByteArray native(outbuf.size());
  LentInput input;
  external32::Decode(outbuf.type(), outbuf.count(), input.Begin(part, Duration::kThisCall).Span(),
                     native.bytes());
  DeliverPacked(native.bytes(), outbuf);
  position.Set(position.Get() + size);
}

}  // namespace limpid::api
