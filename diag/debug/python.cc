#include "diag/debug/python.h"

#include <array>

#include "base/pinned.h"
#include "base/text.h"
#include "diag/debug/python_api.h"

namespace limpid::python {
namespace {

// The program must see neither our errors, nor a collection that our objects set off.
class Unnoticed : Pinned {
 public:
  Unnoticed() { PyErr_Fetch(&type_, &value_, &traceback_); }
  ~Unnoticed() {
    PyErr_Restore(type_, value_, traceback_);
    if (was_collecting_) PyGC_Enable();
  }

 private:
  const bool was_collecting_ = PyGC_Disable != nullptr && PyGC_Disable() != 0;
  void* type_ = nullptr;
  void* value_ = nullptr;
  void* traceback_ = nullptr;
};

void AppendAttribute(void* code, const char* name, std::string& out) {
  void* text = PyObject_GetAttrString(code, name);
  void* bytes = text == nullptr ? nullptr : PyUnicode_EncodeFSDefault(text);
  out.append(bytes == nullptr ? "?" : PyBytes_AsString(bytes)).push_back('\0');
  Py_DecRef(bytes);
  Py_DecRef(text);
}

}  // namespace

bool IsPresent() { return PyFrame_GetBack != nullptr; }

std::string CaptureFrames() {
  // Whoever has the GIL may be waiting for a thread that Python does not know.
  if (Py_IsInitialized() == 0 || PyGILState_GetThisThreadState() == nullptr) return {};
  const int state = PyGILState_Ensure();
  std::string frames;
  {
    const Unnoticed unnoticed;
    frames = FramesFrom(PyEval_GetFrame());
    entered();
  }
  PyGILState_Release(state);
  return frames;
}

// For each frame its file, function and line, each with a terminator.
std::string FramesFrom(void* frame) {
  const Unnoticed unnoticed;
  std::string frames;
  for (void* owned = nullptr; frame != nullptr; owned = frame) {
    void* code = PyFrame_GetCode(frame);
    AppendAttribute(code, "co_filename", frames);
    AppendAttribute(code, "co_name", frames);
    void* first_line = PyObject_GetAttrString(code, "co_firstlineno");
    const auto line = static_cast<uint32_t>(PyFrame_GetLineNumber(frame));
    frames.append(Cat(PyLong_AsLong(first_line) << 32 | line)).push_back('\0');
    Py_DecRef(first_line);
    Py_DecRef(code);
    frame = PyFrame_GetBack(frame);
    Py_DecRef(owned);
  }
  return frames;
}

std::vector<CodeAddress> Expand(std::string_view captured) {
  const auto next = [&] {
    std::string part(captured.substr(0, captured.find('\0')));
    captured.remove_prefix(part.size() + 1);
    return part;
  };
  std::vector<CodeAddress> frames;
  while (!captured.empty()) {
    CodeAddress& frame = frames.emplace_back();
    frame.module = next();
    frame.script_function = next();
    frame.offset = ParseInteger(next()).value_or(0);
  }
  return frames;
}

std::string InterpreterModule() {
  return CodeAddress::Of(reinterpret_cast<Address>(&PyFrame_GetBack)).module;
}

}  // namespace limpid::python
