#pragma once

#include <algorithm>

#include "base/function_ref.h"
#include "mpi/datatype/datatype.h"

namespace limpid::mpi {

// Visits the basic types of `count` copies of `type`, in packed order, with how often each repeats.
inline void ForEachBasicRun(const Datatype& type, Count count,
                            FunctionRef<void(const Datatype& basic, Count repeats)> visit) {
  if (type.size() == 0 || count == 0) return;
  const Datatype* element = type.map().element;
  if (element != nullptr && element->map().signature.empty()) {
    visit(*element, count * type.map().element_count);
    return;
  }
  for (Count copy = 0; copy < count; ++copy) {
    for (const TypeMap::Part& part : type.map().signature)
      ForEachBasicRun(*part.type, part.count, visit);
  }
}

// The sum of a measure of each basic element, in time that follows the constructor calls.
inline Count SumOverBasicTypes(const Datatype& type, FunctionRef<Count(const Datatype&)> measure) {
  if (type.size() == 0) return 0;
  if (type.map().signature.empty()) return measure(*type.map().element);
  Count sum = 0;
  for (const TypeMap::Part& part : type.map().signature)
    sum = CheckedSum(sum, CheckedProduct(part.count, SumOverBasicTypes(*part.type, measure)));
  return sum;
}

}  // namespace limpid::mpi
