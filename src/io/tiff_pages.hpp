#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/function_ref.hpp"

namespace powertrain::io {

/// Bytes that stand in for those of a file from `position` on.
struct BytePatch {
    std::uint64_t position;
    std::string bytes;
};

/// Under these patches, in ascending order, a TIFF holds one of its pages and no other. libtiff
/// walks through all pages whenever it opens one, which would make a stack quadratic.
using TiffPage = std::array<BytePatch, 2>;

/// The full-size pages of a TIFF or BigTIFF.
/// `read` is asked only for bytes within the file. Failures are FileErrors about `name`.
std::vector<TiffPage>
tiff_pages(const std::string& name, std::uint64_t file_bytes,
           FunctionRef<void(std::uint64_t position, void* data, std::size_t bytes)> read);

} // namespace powertrain::io
