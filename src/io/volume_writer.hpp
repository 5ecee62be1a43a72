#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>

#include <powertrain/host_array.hpp>

namespace powertrain::io {

struct VolumeLayout {
    /// Of f32: (slices, rows, columns), or (rows, columns) for one slice.
    Shape shape{};
    /// The slices are sinograms, not pictures.
    bool sinograms = false;
    /// The detector row of the first slice.
    std::size_t first_slice = 0;
    std::optional<double> axis{};
};

/// Takes slabs (slices, rows, columns) in order. Nothing appears before commit().
class VolumeWriter {
public:
    VolumeWriter() = default;
    VolumeWriter(const VolumeWriter&) = delete;
    VolumeWriter& operator=(const VolumeWriter&) = delete;
    virtual ~VolumeWriter() = default;

    virtual void append(const HostView& slab) = 0;
    virtual void commit() = 0;
};

enum class VolumeFormat { npy, hdf5, tiff_pages, tiff_folder };

/// By the extension. Throws if there is no such format, or not in this build.
VolumeFormat volume_format(const std::filesystem::path& path);

std::unique_ptr<VolumeWriter> create_volume(const std::filesystem::path& path,
                                            const VolumeLayout& layout);

} // namespace powertrain::io
