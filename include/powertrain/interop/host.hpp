#pragma once

#include <memory>

#include <powertrain/array.hpp>

namespace powertrain {

/// On a CPU device: waits for the array's queued work, and gives the address of its first element,
/// to read and write; the strides are the array's. While a copy of the pointer lives, operations on
/// the array return only when they are done. Null on any other device.
POWERTRAIN_API std::shared_ptr<void> lend_to_host(const Array& array);

} // namespace powertrain
