#pragma once

#include <vector>

#include "pipeline/sinogram/feed.hpp"
#include "sinogram/axis_search.hpp"

// What a scan's own sinograms tell of its geometry.
namespace powertrain::io {

/// The detector rows that the two functions below may read; none if neither is needed.
std::vector<std::size_t> rows_to_probe(const ScanSource& source, const ReconstructOptions& options,
                                       bool searches);

/// If the angles were only assumed to cover 180°, and the scan plainly covers 360°, takes that.
void settle_arc(SinogramFeed& feed, const ReconstructOptions& options);

sino::FoundAxis search_scan_axis(SinogramFeed& feed, const ReconstructOptions& options);

} // namespace powertrain::io
