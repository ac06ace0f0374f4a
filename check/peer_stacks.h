#pragma once

#include "diag/debug/reporter.h"
#include "mpi/pml/transfer.h"

// Lets an id of this rank's depot stand for its stack in what the rank sends. Each peer is told
// once what an id means, ahead of its first use. Every label gets the stack of its call.
namespace limpid::check {

// `peer` is a process. Returns `stack`.
StackId Export(int peer, StackId stack);
Site SiteOfPeer(int peer, StackId its_stack);

// Of a message that has been matched.
Site SenderOf(const mpi::pml::Receive& receive);

}  // namespace limpid::check
