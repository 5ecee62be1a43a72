#include "pipeline/imaging/resize_source.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "imaging/resize_geometry.hpp"
#include "io/picture_formats.hpp"
#include "io/raster_metadata.hpp"
#include "support/require.hpp"
#include "support/sections.hpp"

namespace powertrain::io {
namespace {

constexpr float hole = std::numeric_limits<float>::quiet_NaN();

bool is_picture_type(DType dtype) {
    return dtype == DType::u8 || dtype == DType::u16;
}

bool exceeds_float(DType dtype) {
    return size_of(dtype) >= 4 && dtype != DType::f32;
}

bool needs_bytes(const ResizeOptions& options) {
    return imaging::is_fixed_point(options.rounding) ||
           (options.rounding == ResizeRounding::opencv &&
            options.interpolation != Interpolation::nearest);
}

/// The type in which resize takes samples that are stored as `stored`.
DType resizable_type(DType stored, const ResizeOptions& options) {
    if (is_picture_type(stored)) {
        return stored;
    }
    // NumPy makes int64 of a list of small numbers. Reading refuses those that do not fit.
    const bool wants_bytes = options.rounding != ResizeRounding::floating || options.yuv;
    return wants_bytes && !is_floating(stored) ? DType::u8 : DType::f32;
}

void expand_stored_palette(StoredArray& stored) {
    RasterMetadata& metadata = stored.metadata;
    if (stored.reader.rank() != 2) {
        throw FileError(stored.name, "has a palette and several bands: expand it first");
    }
    if (const double index = metadata.nodata.value_or(-1);
        index >= 0 && index < static_cast<double>(metadata.palette.size())) {
        metadata.palette[static_cast<std::size_t>(index)][3] = 0;
    }
    stored.reader = expand_palette(stored.reader, metadata.palette);
    metadata.bands = picture_bands(stored.reader.extent(2));
    metadata.palette.clear();
    metadata.nodata.reset();
    metadata.bits = 0;
}

bool is_read_as_rgb8(const PictureSource& source, const ResizeFileOptions& job) {
    return job.rgb8 || (job.resize.decode_rgb && !source.is_plain &&
                        is_picture_type(source.stored.reader.dtype()));
}

/// The format in which this one is read when it is alone.
PixelFormat own_format(const PictureSource& source, const ResizeFileOptions& job) {
    const PixelFormat own{resizable_type(source.stored.reader.dtype(), job.resize),
                          source.channels};
    if (!is_read_as_rgb8(source, job) || job.resize.yuv) {
        return own;
    }
    if (own.dtype == DType::f32) {
        throw FileError(source.path.string(),
                        "its samples are not 8 or 16 bits, so it has no 8-bit RGB form");
    }
    return {};
}

PixelFormat common_format(std::span<const PictureSource> sources, const ResizeFileOptions& job) {
    const PixelFormat first = own_format(sources[0], job);
    PixelFormat common = first;
    for (const PictureSource& source : sources) {
        const PixelFormat own = own_format(source, job);
        if ((own.dtype == DType::f32) != (first.dtype == DType::f32)) {
            throw FileError(source.path.string(),
                            concat("it is ", own.dtype, " and cannot share a batch with ",
                                   sources[0].path.string(), ", which is ", first.dtype));
        }
        common = shared_format(common, own);
        if (source.has_alpha != sources[0].has_alpha && !job.resize.weigh_by_alpha) {
            common.channels = 3;
        }
    }
    if (common.dtype == DType::u16 && needs_bytes(job.resize)) {
        refuse(sources[0].path.string(), ": this rounding needs u8 input, not u16; --rgb8 cuts it "
                                         "to 8 bits, and --rounding float keeps all 16");
    }
    return common;
}

std::vector<std::string> notes_on(std::span<const PictureSource> sources, PixelFormat common,
                                  const ResizeFileOptions& job) {
    std::vector<std::string> notes;
    const auto note = [&](std::string_view change, const auto& affects) {
        const auto first = std::find_if(sources.begin(), sources.end(), affects);
        if (first != sources.end()) {
            const auto others = std::count_if(first + 1, sources.end(), affects);
            notes.push_back(concat(first->path.string(),
                                   others > 0 ? concat(" and ", others, " more") : "", ": ", change,
                                   " to match the rest of the batch"));
        }
    };
    note("alpha is dropped", [&](const PictureSource& source) {
        return own_format(source, job).channels % 2 == 0 && common.channels == 3 &&
               !job.resize.background;
    });
    note("16 bits are cut to 8", [&](const PictureSource& source) {
        return own_format(source, job).dtype != common.dtype;
    });
    return notes;
}

/// Nearest is for classes and ids, which a neighbouring number would falsify.
Reader as_exact_floats(const Reader& integers, std::optional<double> nodata) {
    const auto read = [integers, nodata](const Shape& origin, const MutableHostView& out) {
        const HostArray wide(DType::f64, out.shape());
        integers.read(origin, wide);
        const auto values = wide.values<double>();
        std::transform(values.begin(), values.end(), out.values<float>().begin(),
                       [=](double value) {
                           require(static_cast<float>(value) == value || value == nodata,
                                   "f32 cannot hold its value ", fixed(value, 0), " exactly");
                           return static_cast<float>(value);
                       });
    };
    return {DType::f32, integers.shape(), read, integers.storage()};
}

Reader samples_of(const PictureSource& source, PixelFormat format, const ResizeFileOptions& job,
                  bool in_whole_range) {
    const ResizeOptions& options = job.resize;
    const RasterMetadata& metadata = source.stored.metadata;
    Reader samples = source.stored.reader;
    const DType dtype = resizable_type(samples.dtype(), options);
    if (dtype == DType::f32 && exceeds_float(samples.dtype()) && !is_floating(samples.dtype()) &&
        options.interpolation == Interpolation::nearest) {
        samples = as_exact_floats(samples, metadata.nodata);
    }
    samples = samples.as(dtype);
    if (source.is_batch || options.yuv || options.layout_in == Layout::chw) {
        require(PixelFormat{dtype, source.channels} == format, source.path.string(),
                ": only single pictures with their channels last are converted to 8-bit RGB");
        return samples;
    }
    if (in_whole_range && metadata.bits != 0 && is_picture_type(source.stored.reader.dtype())) {
        samples = in_full_range(samples, metadata.bits);
    }
    PixelMeaning meaning{
        .alpha = source.has_alpha ||
                 (source.channels % 2 == 0 && (options.background || options.weigh_by_alpha))};
    if (const auto& colour = options.background; colour && meaning.alpha) {
        require(colour->size() == 1 || colour->size() == 3, "resize: background has 1 or 3 values");
        meaning.background = {(*colour)[0], (*colour)[1], (*colour)[2]};
    }
    return in_format(samples, format, meaning);
}

/// `samples` as f32, with NaN where the file's mask or this nodata says that it has none.
Reader with_holes_marked(const Reader& samples, const StoredArray& stored,
                         std::optional<double> nodata) {
    const Shape plane{samples.extent(0), samples.extent(1)};
    const std::size_t channels = pixel_format_of(stored.reader).channels;
    const Reader own = stored.reader.reshape({plane[0], plane[1], channels});
    if (nodata && own.dtype() == DType::f32) {
        nodata = static_cast<float>(*nodata);
    }
    const auto read = [=, mask = stored.mask](const Shape& origin, const MutableHostView& out) {
        samples.read(origin, out);
        const std::size_t pixels = out.extent(0) * out.extent(1);
        const std::size_t wanted = out.size() / pixels;
        const std::span<float> values = out.values<float>();
        if (mask) {
            const HostArray valid(DType::u8, {out.extent(0), out.extent(1)});
            mask->read({origin[0], origin[1]}, valid);
            const auto* const flags = valid.values<std::uint8_t>().data();
            for (std::size_t at = 0; at < values.size(); ++at) {
                values[at] = flags[at / wanted] == 0 ? hole : values[at];
            }
        }
        if (nodata) {
            const HostArray exact(DType::f64, {out.extent(0), out.extent(1), channels});
            own.read({origin[0], origin[1], 0}, exact);
            const double* const given = exact.values<double>().data();
            const std::size_t first = origin.rank() == 3 ? origin[2] : 0;
            const bool repeated = channels < pixel_format_of(samples).channels;
            for (std::size_t at = 0; at < values.size(); ++at) {
                const std::size_t channel = repeated ? 0 : first + at % wanted;
                values[at] = given[at / wanted * channels + channel] == *nodata ? hole : values[at];
            }
        }
    };
    return {DType::f32, samples.shape(), read, samples.storage()};
}

Reader with_holes_filled(const Reader& marked, DType dtype, double fill) {
    const auto read = [marked, fill](const Shape& origin, const MutableHostView& out) {
        const HostArray values(DType::f32, out.shape());
        marked.read(origin, values);
        fill_holes(values, fill, out);
    };
    return {dtype, marked.shape(), read, marked.storage()};
}

/// A model that is given its own rounding is given the colours that its own code would see.
std::optional<double> nodata_of(const PictureSource& source, const ResizeFileOptions& job) {
    const bool as_colour =
        is_read_as_rgb8(source, job) && job.resize.rounding != ResizeRounding::floating;
    return job.resize.nodata ? job.resize.nodata
           : as_colour       ? std::nullopt
                             : source.stored.metadata.nodata;
}

bool is_same_nodata(std::optional<double> first, std::optional<double> second) {
    return first == second || (first && second && std::isnan(*first) && std::isnan(*second));
}

/// A value that a conversion finds wrong is the file's fault.
Reader naming_its_file(const Reader& samples, const std::filesystem::path& path) {
    const auto read = [samples, path](const Shape& origin, const MutableHostView& out) {
        try {
            samples.read(origin, out);
        } catch (const InvalidArgument& problem) {
            throw FileError(path.string(), problem.what());
        }
    };
    return {samples.dtype(), samples.shape(), read, samples.storage()};
}

} // namespace

PictureSource open_source(const std::filesystem::path& path, const ResizeOptions& options) {
    PictureSource source{.path = path, .stored = open_array(path, {.role = Role::image})};
    StoredArray& stored = source.stored;
    source.is_plain = stored.format == &npy_format();
    if (!stored.metadata.palette.empty()) {
        expand_stored_palette(stored);
    }
    try {
        require(source.is_plain || (!options.yuv && options.layout_in == Layout::hwc),
                "only a .npy array can be a video frame or have its channels first");
        const imaging::PictureAxes axes = imaging::picture_axes(stored.reader.shape(), options);
        source.size = axes.size;
        source.channels = axes.channels;
        source.is_batch = axes.is_batch;
    } catch (const InvalidArgument& problem) {
        throw FileError(path.string(), problem.what());
    }
    source.has_alpha =
        source.channels % 2 == 0 && alpha_band(stored.metadata) == source.channels - 1;
    return source;
}

void check_fit_for_batch(const PictureSource& source, const ResizeFileOptions& job) {
    const ResizeOptions& options = job.resize;
    try {
        require(!source.is_batch, "expected one picture, but got ", source.stored.reader.shape());
        require(own_format(source, job).dtype != DType::f32 || !needs_bytes(options), "it is ",
                source.stored.reader.dtype(), ", but this rounding needs 8 bits");
        if (job.boxes.empty()) {
            static_cast<void>(resize_placement(source.size, options));
        }
    } catch (const InvalidArgument& problem) {
        throw FileError(source.path.string(), problem.what());
    }
}

PictureSource with_file_closed(PictureSource source, const ResizeOptions& options) {
    StoredArray& stored = source.stored;
    if (is_picture_format(*stored.format) && !stored.raster) {
        return source;
    }
    const auto reopening = [&](const ArrayLayout& layout, bool mask) {
        const auto read = [path = source.path, options, layout, mask](const Shape& origin,
                                                                      const MutableHostView& out) {
            const StoredArray again = open_source(path, options).stored;
            const Reader found = mask ? again.mask.value_or(Reader()) : again.reader;
            if (found.shape() != layout.shape() || found.dtype() != layout.dtype()) {
                throw FileError(path.string(), "has changed while it was read");
            }
            found.read(origin, out);
        };
        return Reader(layout.dtype(), layout.shape(), read, {.block = layout.shape()});
    };
    stored.reader = reopening(stored.reader, false);
    if (stored.mask) {
        stored.mask = reopening(*stored.mask, true);
    }
    stored.raster.reset();
    return source;
}

ResizeInput prepare_input(std::span<const PictureSource> sources, const ResizeFileOptions& job,
                          bool to_picture) {
    ResizeInput input{.options = job.resize,
                      .format = common_format(sources, job),
                      .nodata = nodata_of(sources[0], job)};
    ResizeOptions& options = input.options;
    input.notes = notes_on(sources, input.format, job);
    const auto in_whole_range = [&](const PictureSource& source) {
        return to_picture || is_read_as_rgb8(source, job) ||
               source.stored.metadata.bits != sources[0].stored.metadata.bits ||
               (sources.size() > 1 && source.stored.metadata.bits < 8);
    };
    bool leaves_out_nan = false;
    for (const PictureSource& source : sources) {
        const DType stored = source.stored.reader.dtype();
        const std::optional<double> nodata = nodata_of(source, job);
        const bool rescaled = (source.stored.metadata.bits != 0 && in_whole_range(source)) ||
                              (is_picture_type(stored) && stored != input.format.dtype);
        if (!job.resize.nodata && (!is_same_nodata(nodata, input.nodata) || (nodata && rescaled))) {
            input.nodata.reset();
            input.marks_holes = true;
        }
        input.marks_holes |= (source.stored.mask && !is_read_as_rgb8(source, job)) ||
                             (nodata && exceeds_float(stored) && !source.is_plain);
        leaves_out_nan |= !source.is_plain && is_floating(stored);
        require(!input.marks_holes || options.rounding == ResizeRounding::floating,
                source.path.string(),
                ": its mask or nodata needs --rounding float, or else --rgb8");
    }
    options.nodata = input.marks_holes || (!input.nodata && leaves_out_nan) ? hole : input.nodata;
    options.weigh_by_alpha |= sources[0].has_alpha && !options.background;
    imaging::check_resize_options(options, input.format.dtype, input.format.channels);

    for (const PictureSource& source : sources) {
        Reader samples = samples_of(source, input.format, job, in_whole_range(source));
        if (source.stored.mask && is_read_as_rgb8(source, job)) {
            samples = with_holes_filled(with_holes_marked(samples, source.stored, {}), DType::u8,
                                        options.background.value_or(255)[0]);
        }
        if (input.marks_holes) {
            StoredArray stored = source.stored;
            stored.mask = is_read_as_rgb8(source, job) ? std::nullopt : stored.mask;
            samples = with_holes_marked(samples, stored, nodata_of(source, job));
        }
        const bool converted = samples.dtype() != source.stored.reader.dtype();
        input.pictures.push_back(converted ? naming_its_file(samples, source.path) : samples);
    }
    return input;
}

void fill_holes(const HostView& marked, double fill, const MutableHostView& out) {
    const HostArray filled = HostArray::copy_of(marked);
    const bool integers = !is_floating(out.dtype());
    const float white = out.dtype() == DType::u8 ? UINT8_MAX : UINT16_MAX;
    for (float& value : filled.values<float>()) {
        value = std::isnan(value) ? static_cast<float>(fill) : value;
        value = integers ? std::nearbyint(std::clamp(value, 0.0F, white)) : value;
    }
    Reader(filled).read(filled_shape(out.rank(), 0), out);
}

} // namespace powertrain::io
