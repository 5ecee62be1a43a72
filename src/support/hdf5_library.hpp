#pragma once

#include "support/os/shared_library.hpp"

namespace powertrain {

/// Opened on first use. io/hdf5/api.hpp calls into it.
os::SharedLibrary& hdf5_library();

} // namespace powertrain
