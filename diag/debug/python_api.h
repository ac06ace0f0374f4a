#pragma once

// What is used of CPython's C interface. These are null unless the process has an interpreter.
#pragma GCC visibility push(default)
extern "C" {
using PythonTracer = int (*)(void* data, void* frame, int event, void* argument);

[[gnu::weak]] int Py_IsInitialized();
[[gnu::weak]] void Py_DecRef(void* object);
[[gnu::weak]] char* PyBytes_AsString(void* bytes);
[[gnu::weak]] void PyErr_Fetch(void** type, void** value, void** traceback);
[[gnu::weak]] void PyErr_Restore(void* type, void* value, void* traceback);
[[gnu::weak]] void* PyEval_GetFrame();
[[gnu::weak]] void PyEval_SetTrace(PythonTracer tracer, void* data);
[[gnu::weak]] void* PyFrame_GetBack(void* frame);
[[gnu::weak]] void* PyFrame_GetCode(void* frame);
[[gnu::weak]] int PyFrame_GetLineNumber(void* frame);
[[gnu::weak]] int PyGC_Disable();
[[gnu::weak]] int PyGC_Enable();
[[gnu::weak]] int PyGILState_Ensure();
[[gnu::weak]] void* PyGILState_GetThisThreadState();
[[gnu::weak]] void PyGILState_Release(int state);
[[gnu::weak]] long PyLong_AsLong(void* number);
[[gnu::weak]] void* PyObject_CallObject(void* callable, void* arguments);
[[gnu::weak]] void* PyObject_GetAttrString(void* object, const char* name);
[[gnu::weak]] int PyObject_IsTrue(void* object);
[[gnu::weak]] void* PySys_GetObject(const char* name);
[[gnu::weak]] void* PyUnicode_EncodeFSDefault(void* text);
}
#pragma GCC visibility pop
