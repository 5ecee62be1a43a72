#pragma once

// A missing file stops the compiler at once, where #error would let hundreds more errors follow.
#if __cplusplus < 202002L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 202002L)
#include "powertrain needs C++20: compile with -std=c++20"
#endif

/// Marks what the shared library exports; every other symbol is hidden.
#ifndef _WIN32
#define POWERTRAIN_API __attribute__((visibility("default")))
#elif defined(POWERTRAIN_EXPORTS)
#define POWERTRAIN_API __declspec(dllexport)
#else
#define POWERTRAIN_API
#endif
