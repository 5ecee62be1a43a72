#include "pipeline/imaging/resize_output.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "imaging/resize_geometry.hpp"
#include "io/picture_formats.hpp"
#include "io/raster_metadata.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

bool differs_from(const PerChannel& values, float plain) {
    bool differs = false;
    for (std::size_t channel = 0; channel < values.size(); ++channel) {
        differs = differs || values[channel] != plain;
    }
    return differs;
}

bool normalises(const ResizeOptions& options) {
    return options.scale != 1 || differs_from(options.mean, 0) || differs_from(options.std, 1);
}

bool type_holds(DType dtype, double value) {
    if (is_floating(dtype)) {
        const double most = dtype == DType::f16 ? 65504 : std::numeric_limits<float>::max();
        return !std::isfinite(value) || std::abs(value) <= most;
    }
    return value == std::floor(value) && value >= 0 &&
           value <= (dtype == DType::u8 ? UINT8_MAX : UINT16_MAX);
}

/// The files' nodata in the result, if its type has a place for it.
std::optional<double> kept_nodata(const ResizeInput& input, DType dtype) {
    return input.nodata && type_holds(dtype, *input.nodata) ? input.nodata : std::nullopt;
}

ResizeOutput output_of_type(const ResizeInput& input, DType dtype) {
    ResizeOutput output{.options = input.options, .dtype = dtype};
    output.options.dtype = dtype;
    const std::optional<double> nodata = kept_nodata(input, dtype);
    const std::optional<double> mark = input.options.nodata;
    if (mark && (!type_holds(dtype, *mark) || (input.marks_holes && nodata))) {
        output.fill = nodata.value_or(is_floating(dtype) ? std::nan("") : 0);
        output.options.dtype = DType::f32;
    }
    return output;
}

/// Keeps every pixel's place on the ground, and what else still holds for the new samples.
RasterMetadata resized_metadata(const PictureSource& source, const ResizeInput& input,
                                const ResizeOutput& output) {
    const ResizeOptions& options = output.options;
    const Placement place = resize_placement(source.size, options);
    const double across =
        static_cast<double>(place.source.width) / static_cast<double>(place.inner.width);
    const double down =
        static_cast<double>(place.source.height) / static_cast<double>(place.inner.height);
    RasterMetadata metadata =
        relocated(source.stored.metadata, {-static_cast<double>(place.left) * across, across, 0,
                                           -static_cast<double>(place.top) * down, 0, down});
    metadata.nodata = kept_nodata(input, output.dtype);
    if (const double nan = std::nan(""); !metadata.nodata && is_floating(output.dtype) &&
                                         source.stored.metadata.nodata && options.nodata) {
        metadata.nodata = nan;
    }
    const DType stored = source.stored.reader.dtype();
    const bool same_values = !normalises(options) && !options.swap_rb &&
                             (input.format.dtype == stored || input.format.dtype == DType::f32);
    if (imaging::result_channels(options, input.format.channels) != source.channels) {
        metadata.bands.clear();
    }
    for (RasterBand& band : metadata.bands) {
        std::erase_if(band.tags,
                      [](const auto& tag) { return tag.first.starts_with("STATISTICS_"); });
        band = same_values ? band : RasterBand{.colour = band.colour};
    }
    metadata.bits =
        same_values && output.dtype == stored && !options.letterbox && !is_floating(stored)
            ? metadata.bits
            : 0;
    return metadata;
}

} // namespace

ResizeOutput tensor_output(const ResizeInput& input) {
    return output_of_type(input, input.options.dtype);
}

ResizeOutput picture_output(const PictureSource& source, const ResizeInput& input,
                            const Format& format) {
    if (&format == &npy_format()) {
        return tensor_output(input);
    }
    const ResizeOptions& asked = input.options;
    require(!asked.patches, "resize: patches go into a .npy file, not into ", format.name);
    require(!is_picture_format(format) || !is_floating(asked.dtype) || !differs_from(asked.mean, 0),
            "resize: ", format.name,
            " cannot hold values less a mean; write .npy or .tif, or give "
            "--mean 0 --std 1");
    const bool keeps_type = asked.dtype == DType::f32 && !normalises(asked);
    ResizeOutput output = output_of_type(input, keeps_type ? input.format.dtype : asked.dtype);
    output.options.layout = Layout::hwc;
    output.create.metadata = resized_metadata(source, input, output);
    output.create.mask = output.fill && (source.stored.mask || !output.create.metadata.nodata);
    if (input.marks_holes && source.stored.mask && !output.fill) {
        output.fill = std::nan("");
        output.create.mask = true;
    }
    return output;
}

Writer writer_for(const ResizeOutput& output, const Writer& out,
                  const std::optional<Writer>& mask) {
    if (!output.fill) {
        return out;
    }
    const auto write = [out, mask, fill = *output.fill,
                        mark = static_cast<float>(*output.options.nodata)](const Shape& origin,
                                                                           const HostView& result) {
        const HostArray part = HostArray::copy_of(result);
        const std::span<float> values = part.values<float>();
        std::replace(values.begin(), values.end(), mark, std::nanf(""));
        const HostArray filled(out.dtype(), part.shape());
        fill_holes(part, fill, filled);
        out.write(origin, filled);
        if (mask) {
            const HostArray valid(DType::u8, {part.extent(0), part.extent(1)});
            const std::size_t channels = part.size() / valid.size();
            const float* pixel = values.data();
            for (std::uint8_t& flag : valid.values<std::uint8_t>()) {
                const auto is_hole = [](float value) { return std::isnan(value); };
                flag = std::all_of(pixel, pixel + channels, is_hole) ? 0 : UINT8_MAX;
                pixel += channels;
            }
            mask->write({origin[0], origin[1]}, valid);
        }
    };
    Storage storage = out.storage();
    if (mask && out.rank() == 3) {
        storage.block[2] = out.extent(2);
    }
    return {DType::f32, out.shape(), write, storage};
}

} // namespace powertrain::io
