#pragma once

#include <span>
#include <string>
#include <string_view>

namespace powertrain::runtime {

struct EmbeddedSource {
    /// Relative to cl/.
    std::string_view file;
    std::string_view text;
};

/// Defined in a file that the build generates from cl/.
std::span<const EmbeddedSource> embedded_sources();

/// Of all embedded files together.
std::string kernels_fingerprint();

/// A file of cl/, or of POWERTRAIN_KERNEL_DIR, with each file that it includes pasted in once.
/// Drivers mishandle include paths, so they never see one.
std::string expanded_source(std::string_view file);

} // namespace powertrain::runtime
