#pragma once

#include <cstddef>

namespace powertrain::cuda {

/// Host arrays for the original, which has 7 bands and a window of at most 31.
struct IsochroneInput {
    /// (9, H, W), with 0 for missing values and -9999 for missing ids.
    const float* raster;
    int height;
    int width;
    /// (list_rows, list_width), padded with -9999. They become f64 on the card, as the original's
    /// are.
    const int* lists;
    std::size_t list_rows;
    int list_width;
    int size;
    double sigma;
};

/// Runs the walkability study's kernel once and gives its milliseconds. `table` is (H * W, 8) on
/// the host, or null.
double isochrone_original(const IsochroneInput& input, float* table);

} // namespace powertrain::cuda
