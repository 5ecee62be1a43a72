#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <powertrain/host_array.hpp>

#include "io/picture_header.hpp"

namespace powertrain::io {

/// The upright pixels of a file whose header has been parsed.
HostArray decode_picture(const std::string& name, std::string_view file,
                         const PictureHeader& header);

/// `picture` is contiguous (H, W, C), in a type that the extension's format holds.
void encode_picture(const std::filesystem::path& path, const HostView& picture);

} // namespace powertrain::io
