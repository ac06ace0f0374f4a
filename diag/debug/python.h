#pragma once

#include <string>
#include <vector>

#include "base/event.h"
#include "diag/code_address.h"

// CPython's frames, if the process has an interpreter of version 3.9 or later.
namespace limpid::python {

bool IsPresent();

// The calling thread's frames, in a form that is cheap to compare; empty if it runs no Python.
// It takes the GIL, and so must not be called with the library lock.
std::string CaptureFrames();

// The same from `frame` on, for a caller that has the GIL.
std::string FramesFrom(void* frame);

std::vector<CodeAddress> Expand(std::string_view captured);

// The module whose own frames those of Python replace.
std::string InterpreterModule();

// In CaptureFrames, with the GIL.
inline constinit Event<> entered;

}  // namespace limpid::python
