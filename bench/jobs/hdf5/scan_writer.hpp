#pragma once

#include <functional>
#include <string>
#include <vector>

#include <powertrain/host_array.hpp>

namespace powertrain::bench {

/// A u16 scan whose projections are made one at a time, on any thread.
struct MadeScan {
    /// (A, Z, N)
    Shape shape;
    std::function<HostArray(std::size_t angle)> projection;
    HostArray flats;
    HostArray darks;
    std::vector<double> angles;
};

/// As DXchange: contiguous, or with each projection a chunk under gzip's level 1.
void write_dxchange(const std::string& path, const MadeScan& scan, bool gzip);

} // namespace powertrain::bench
