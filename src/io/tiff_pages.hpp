#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/function_ref.hpp"

namespace powertrain::io {

/// Where the directory of each full-size page of a TIFF or BigTIFF lies. GDAL finds a page by its
/// number only by reading all those before it, which would make a stack quadratic.
/// `read` is asked only for bytes within the file. Failures are FileErrors about `name`.
std::vector<std::uint64_t>
tiff_page_offsets(const std::string& name, std::uint64_t file_bytes,
                  FunctionRef<void(std::uint64_t position, void* data, std::size_t bytes)> read);

} // namespace powertrain::io
