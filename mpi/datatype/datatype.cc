#include "mpi/datatype/datatype.h"

#include <algorithm>

namespace limpid::mpi {
namespace {

uint64_t last_id = 0;

// Converts between two measures of a prefix of the signature: bytes, and basic elements. Returns
// nothing if the prefix ends inside a basic element.
template <class From, class To>
std::optional<Count> Convert(const Datatype& type, Count amount, From from, To to) {
  if (type.size() == 0) return 0;
  Count result = CheckedProduct(amount / from(type), to(type));
  amount %= from(type);
  for (const TypeMap::Part& part : type.map().signature) {
    if (amount < part.count * from(*part.type)) {
      const std::optional<Count> rest = Convert(*part.type, amount, from, to);
      if (!rest) return std::nullopt;
      return CheckedSum(result, *rest);
    }
    amount -= part.count * from(*part.type);
    result = CheckedSum(result, part.count * to(*part.type));
  }
  if (amount != 0) return std::nullopt;
  return result;
}

Count SizeOf(const Datatype& type) { return type.size(); }
Count ElementsOf(const Datatype& type) { return type.map().element_count; }

}  // namespace

constinit HandleTable Datatype::handles({"datatype", "MPI_DATATYPE_NULL", 512, MPI_ERR_TYPE});

Datatype::Datatype(TypeMap map, Contents arguments)
    : contents(std::move(arguments)),
      map_(std::move(map)),
      size_(layout().size()),
      extent_(map_.bounds.length()),
      true_bounds_(layout().bounds()),
      id_(++last_id),
      is_one_block_(layout().is_one_block()) {
  for (const Ref<Datatype>& type : contents.types) {
    map_.depth = std::max(map_.depth, type->map_.depth + 1);
  }
  // Walking and freeing recurse.
  constexpr int kMaxDepth = Layout::kMaxDepth / 2 - 1;
  if (map_.depth > kMaxDepth) {
    Raise(MPI_ERR_TYPE, "datatypes may be nested at most ", kMaxDepth, " deep");
  }
}

void Datatype::MakeElementary(Primitive primitive) {
  primitive_ = primitive;
  map_.element = this;
  committed = true;
}

std::optional<Count> Datatype::ElementsIn(Count bytes) const {
  return Convert(*this, bytes, SizeOf, ElementsOf);
}

Count Datatype::SizeOfElements(Count elements) const {
  return Convert(*this, elements, ElementsOf, SizeOf).value_or(0);
}

}  // namespace limpid::mpi
