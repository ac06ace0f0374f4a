#pragma once

#include "memchecker/watch/lanes.h"

// An access and a claim conflict if they share a byte, one writes, and neither is known to have
// ended when the other began. Whichever comes second finds the first.
namespace limpid::watch {

// What is known of an access before it runs, in one word.
struct Instruction {
  uint32_t number;
  uint16_t size;
  uint8_t traits;
  uint8_t is_schedulers;  // It is in a run-time of OpenMP.
};

// Before a store, and after a load, of the running thread.
void OnAccess(uintptr_t start, size_t size, Instruction instruction);

// As in Request.
void Declare(const Declaration& declaration);
void DeclareAccess(const Declaration& declaration);
void CloseEnding(uintptr_t ending, Moment moment);
bool HasConflicts();
bool TakeConflict(Conflict& conflict);

// What the makers of signalling claims knew.
const Clock& Signalled();

// The process has done something by which it may be ordered with another, unseen. One that `lasts`
// can be used again without a trace.
void NoteContact(bool lasts = false);

}  // namespace limpid::watch
