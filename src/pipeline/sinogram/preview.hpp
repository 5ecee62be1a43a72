#pragma once

#include <string>
#include <vector>

#include <powertrain/host_array.hpp>

namespace powertrain::io {

/// Contiguous f32 as u8, with the darkest and brightest 0.2% clipped. NaN is black.
HostArray grey_picture(const HostView& values);

/// Lays u8 tiles (count, size, size) out in a grid, each under its label, which is a number.
HostArray labelled_sheet(const HostView& tiles, const std::vector<std::string>& labels);

} // namespace powertrain::io
