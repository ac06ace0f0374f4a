#pragma once

#include <span>

#include "base/event.h"
#include "check/vector_clock.h"
#include "diag/finding.h"
#include "memchecker/watch/protocol.h"

// Under --races, the rules declare claims to Limpid's Valgrind tool, and judge the conflicts that
// it finds with the program's own loads and stores.
namespace limpid::check::accesses {

using watch::Access;
using watch::Claim;
using watch::Conflict;
using watch::Request;

// By what the access has met.
inline constinit Event<const Conflict&> met_own_claim;
inline constinit Event<const Conflict&> met_remote_claim;
inline constinit Event<const Conflict&> met_peer_access;

// Announces what the tool has found since the last time.
void TakeConflicts();

// kDeclare or kAccess. Then it takes the conflicts.
void Declare(Request request, const Claim& claim, std::span<const Bytes> ranges,
             uintptr_t ending = 0, const VectorClock* clock = nullptr);

// Of an access of this process's.
StackId StackOf(const Access& access);
Finding::Step StepOf(const Access& access);
const char* RoleOf(const Access& access);

// What may excuse any conflict, or else nothing.
const char* DoubtAbout(const Conflict& conflict);

}  // namespace limpid::check::accesses
