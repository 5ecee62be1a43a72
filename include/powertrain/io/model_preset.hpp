#pragma once

#include <filesystem>

#include <powertrain/resize.hpp>

namespace powertrain::io {

/// The options that make a vision model's own input, channels first, from its folder or JSON file:
/// transformers' preprocessor_config.json or timm's config.json. `rounding` is `pillow`, `pillow12`
/// or `torch`. A kind or a setting that it does not know is an InvalidArgument that names it.
POWERTRAIN_API ResizeOptions model_preset(const std::filesystem::path& folder_or_file,
                                          ResizeRounding rounding = ResizeRounding::pillow);

} // namespace powertrain::io
