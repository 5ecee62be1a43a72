#pragma once

/// Marks what the shared library exports; every other symbol is hidden.
#define POWERTRAIN_API __attribute__((visibility("default")))
