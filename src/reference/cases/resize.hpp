#pragma once

#include <powertrain/resize.hpp>

namespace powertrain::reference {

/// Trial::input of the cases that resize a batch of one size.
struct ResizeInput {
    HostArray frames;
    ResizeOptions options;
};

} // namespace powertrain::reference
