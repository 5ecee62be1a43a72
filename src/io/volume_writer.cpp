#include "io/volume_writer.hpp"

#include <string>
#include <utility>

#include <powertrain/error.hpp>

#include "io/gdal/tiff_stack.hpp"
#include "io/hdf5/volume_frame.hpp"
#include "io/npy_header.hpp"
#include "support/features.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"

namespace powertrain::io {
namespace {

/// A file whose elements lie in C order between two runs of other bytes.
class FramedVolume final : public VolumeWriter {
public:
    FramedVolume(const std::filesystem::path& path, const std::string& before, std::string after)
        : file_(path), after_(std::move(after)) {
        file_.write(before);
    }

    void append(const HostView& slab) override { file_.write(slab.data(), slab.bytes()); }

    void commit() override {
        file_.write(after_);
        file_.commit();
    }

private:
    OutputFile file_;
    std::string after_;
};

} // namespace

VolumeFormat volume_format(const std::filesystem::path& path) {
    const std::string extension = extension_of(path);
    if (extension == ".npy") {
        return VolumeFormat::npy;
    }
    if (extension == ".h5" || extension == ".hdf5" || extension == ".hdf") {
        if constexpr (!features::hdf5) {
            features::throw_missing("hdf5", path.string());
        }
        return VolumeFormat::hdf5;
    }
    std::error_code ignored;
    const bool folder = extension.empty() || std::filesystem::is_directory(path, ignored);
    if (!folder && extension != ".tif" && extension != ".tiff") {
        throw FileError(path.string(), "cannot write this format: use .npy, .h5, .tif, or a name "
                                       "without an extension for a folder of TIFFs");
    }
    if constexpr (!features::gdal) {
        features::throw_missing("gdal", path.string());
    }
    return folder ? VolumeFormat::tiff_folder : VolumeFormat::tiff_pages;
}

std::unique_ptr<VolumeWriter> create_volume(const std::filesystem::path& path,
                                            const VolumeLayout& layout) {
    const VolumeFormat format = volume_format(path);
    if constexpr (features::hdf5) {
        if (format == VolumeFormat::hdf5) {
            auto [before, after] = hdf5::frame_volume(path, layout);
            return std::make_unique<FramedVolume>(path, before, std::move(after));
        }
    }
    if constexpr (features::gdal) {
        if (format != VolumeFormat::npy) {
            return format == VolumeFormat::tiff_pages ? gdal::create_tiff_pages(path, layout)
                                                      : gdal::create_tiff_folder(path, layout);
        }
    }
    return std::make_unique<FramedVolume>(path, format_npy_header(DType::f32, layout.shape), "");
}

} // namespace powertrain::io
