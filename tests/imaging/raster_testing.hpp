#pragma once

#include <vector>

#include <powertrain/raster.hpp>

#include "support/testing.hpp"

namespace powertrain::test {

template <class T> HostArray image_of(const Shape& shape, const std::vector<T>& samples) {
    return HostArray::copy_of(HostView(samples, shape));
}

/// Values from 0 to 6, so that nodata and ties are common.
inline HostArray few_values(DType dtype, const Shape& shape, std::uint64_t seed) {
    return HostArray::copy_of(random_array(DType::u8, shape, seed, 0, 6), dtype);
}

inline HostArray halved(const HostView& image, const DownsampleOptions& options = {}) {
    return downsample(context(), context().upload(image), options).download();
}

inline HostArray turned(const HostView& image, const TransformOptions& options) {
    return transform(context(), context().upload(image), options).download();
}

} // namespace powertrain::test
