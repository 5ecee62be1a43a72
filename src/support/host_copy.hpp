#pragma once

#include <powertrain/host_array.hpp>

namespace powertrain {

/// Converts as HostArray::copy_of does, between contiguous views of one size.
void convert_into(const HostView& source, const MutableHostView& out);

} // namespace powertrain
