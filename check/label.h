#pragma once

#include <bit>

#include "check/signature.h"
#include "check/vector_clock.h"
#include "diag/call_site.h"
#include "mpi/pml/label.h"

// What the checks keep in a transfer's label: these facts in its head, and a clock in its words.
namespace limpid::check {

struct Facts {
  Signature signature;
  StackId stack;  // Of the call that sends, or that posts the receive.
  // In a collective: one more than the report number of a rank that gave undefined data, or 0.
  int32_t undefined_from;
  uint64_t position;  // Of its start among the rank's calls; see buffering.cc.
};

inline Facts FactsOf(const mpi::pml::Label& label) { return std::bit_cast<Facts>(label->head); }

template <class Value>
void SetFact(mpi::pml::Label& label, Value Facts::* field, const Value& value) {
  Facts facts = FactsOf(label);
  facts.*field = value;
  label->head = std::bit_cast<decltype(label->head)>(facts);
}

static_assert(VectorClock::kMaxRanks <= mpi::pml::LabelContents::kMostWords);

}  // namespace limpid::check
