#include "pipeline/sinogram/scan_source.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <powertrain/sinogram/correct.hpp>

#include "io/scan_file.hpp"
#include "sinogram/row_pass.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::io {
namespace {

/// Columns at each edge that are taken to show the open beam, at most.
constexpr std::size_t edge_band = 30;

Slab checked_range(const std::string& name, std::string_view what, const IndexRange& range,
                   std::size_t extent) {
    const std::size_t end = range.end.value_or(extent);
    require(range.begin < end && end <= extent, name, ": the ", what, " ", range.begin, ":", end,
            " are not a part of its 0:", extent);
    return {range.begin, end - range.begin};
}

/// Flats or darks from `path` if there is one, checked against the size of a projection.
void choose_frames(std::optional<FrameStack>& frames, const std::filesystem::path& path,
                   const ScanInfo& info) {
    if (!path.empty()) {
        frames = open_frames(path);
    }
    if (frames && frames->single_image && info.slices == 1) {
        frames = rows_as_frames(*frames);
    }
    if (frames && (frames->shape[1] != info.slices || frames->shape[2] != info.columns)) {
        throw FileError(frames->name,
                        concat("its frames are ", frames->shape[2], 'x', frames->shape[1],
                               ", but the projections are ", info.columns, 'x', info.slices));
    }
}

/// Room for one slice of so many frames, such that any type may follow.
std::size_t slice_bytes(std::size_t frames, std::size_t columns, DType dtype) {
    return round_up(frames * columns * size_of(dtype), sizeof(float));
}

/// Fills each row of `flat` (1, Z, N) with the mean of that slice's brightest band of columns.
void fill_from_air(const HostView& radios, const std::vector<Slab>& bands,
                   const MutableHostView& flat) {
    for (std::size_t slice = 0; slice < radios.extent(1); ++slice) {
        double brightest = -std::numeric_limits<double>::infinity();
        for (const Slab& band : bands) {
            const HostArray air = HostArray::copy_of(
                radios.select(1, slice).slice(1, band.begin, band.begin + band.count), DType::f64);
            const auto values = air.values<double>();
            brightest = std::max(brightest, std::accumulate(values.begin(), values.end(), 0.0) /
                                                static_cast<double>(values.size()));
        }
        const auto row = flat.select(0, 0).select(0, slice).values<float>();
        std::fill(row.begin(), row.end(), static_cast<float>(brightest));
    }
}

} // namespace

ScanSource::ScanSource(const std::filesystem::path& path, const ScanOptions& options, ScanUse use)
    : name_(path.string()), file_(open_scan_file(path, options.entry)),
      sinograms_(single_image() || file_.sinograms.value_or(options.sinograms)) {
    const Shape& shape = file_.data.shape;
    info_ = {.format = file_.format,
             .dtype = file_.data.dtype,
             .slices = shape[sinograms_ ? 0 : 1],
             .columns = shape[2],
             .angles = std::vector<double>(shape[sinograms_ ? 1 : 0])};
    choose_angles(options, use);
    choose_frames(file_.flats, options.flats, info_);
    choose_frames(file_.darks, options.darks, info_);
    info_.flats = file_.flats ? file_.flats->shape[0] : 0;
    info_.darks = file_.darks ? file_.darks->shape[0] : 0;
    choose_correction(options, use);
}

void ScanSource::choose_angles(const ScanOptions& options, ScanUse use) {
    const std::size_t count = info_.angles.size();
    const bool spread = options.arc || options.endpoint;
    require(!spread || options.angles.empty(), name_, ": give either the angles or their arc");
    if (!options.angles.empty() || (file_.angles && !spread)) {
        const bool given = !options.angles.empty();
        const std::string source = given ? "the list of angles" : file_.angles_place;
        info_.angles = given ? options.angles : file_.angles.value_or(options.angles);
        if (info_.angles.size() != count) {
            throw FileError(name_, concat(source, " has ", info_.angles.size(),
                                          " angles, but there are ", count, " projections"));
        }
        for (const double angle : info_.angles) {
            require(std::isfinite(angle), name_, ": ", source, " holds the angle ", angle);
        }
        return;
    }
    const double arc = options.arc.value_or(use.halftomo ? 360 : 180);
    require(std::isfinite(arc) && arc != 0, name_, ": the arc cannot be ", arc, " degrees");
    const std::size_t steps = options.endpoint ? std::max<std::size_t>(count - 1, 1) : count;
    for (std::size_t index = 0; index < count; ++index) {
        info_.angles[index] = arc * static_cast<double>(index) / static_cast<double>(steps);
    }
    info_.angles_assumed = !options.arc;
    if (use.reconstructs && !options.arc && !file_.angles_place.empty()) {
        file_.warnings.push_back(concat(name_, ": ", file_.angles_place, " is missing; assuming ",
                                        count, " angles over ", arc, " degrees"));
    }
}

void ScanSource::choose_correction(const ScanOptions& options, ScanUse use) {
    const bool asked = !options.flats.empty() || !options.darks.empty() || options.air;
    const bool raw = file_.flats || !file_.flats_place.empty() || !is_floating(info_.dtype);
    corrects_ = options.correct.value_or(asked || (use.reconstructs && raw));
    require(corrects_ || !asked, name_, ": flats, darks and air are of use only with correction");
    require(!options.air || options.flats.empty(), name_, ": give either flats or air columns");
    if (options.air) {
        air_ = {checked_range(name_, "air columns", *options.air, info_.columns)};
    } else if (corrects_ && !file_.flats && !file_.flats_place.empty()) {
        throw FileError(name_, concat("has no flats: ", file_.flats_place,
                                      " is missing; give "
                                      "--flats or --air, or --no-correct if it holds attenuation"));
    } else if (corrects_ && !file_.flats) {
        const std::size_t band = std::clamp<std::size_t>(info_.columns / 16, 1, edge_band);
        air_ = {{0, band}, {info_.columns - band, band}};
        file_.warnings.push_back(
            concat(name_, ": has no flats, so the ", band,
                   " columns at the brighter edge stand in "
                   "for them; give --flats or --air, or --no-correct if it holds attenuation"));
    }
    if (!air_.empty() || !(corrects_ || use.keeps_frames)) {
        file_.flats.reset();
    }
    if (!(corrects_ || use.keeps_frames)) {
        file_.darks.reset();
    }
}

Shape ScanSource::sinograms_shape(std::size_t slices) const {
    return {slices, info_.angles.size(), info_.columns};
}

Slab ScanSource::slab_of(const IndexRange& slices) const {
    return checked_range(name_, "slices", slices, info_.slices);
}

void ScanSource::warn(const Context& context) const {
    for (const std::string& warning : file_.warnings) {
        context.warn(warning);
    }
}

std::size_t ScanSource::bytes_per_slice() const {
    std::size_t bytes = slice_bytes(info_.angles.size(), info_.columns, device_type_of(file_.data));
    for (const std::optional<FrameStack>& frames : {file_.flats, file_.darks}) {
        bytes += frames ? slice_bytes(frames->shape[0], info_.columns, device_type_of(*frames)) : 0;
    }
    return bytes + (air_.empty() ? 0 : slice_bytes(1, info_.columns, DType::f32));
}

ScanSource::Frames ScanSource::read(const Slab& slab, const MutableHostView& buffer) const {
    auto* unused = static_cast<std::byte*>(buffer.data());
    const auto take = [&](DType dtype, const Shape& shape) {
        const MutableHostView view(unused, {dtype, shape});
        unused += round_up(view.bytes(), sizeof(float));
        return view;
    };
    const auto read_rows = [&](const FrameStack& stack) {
        const MutableHostView rows =
            take(device_type_of(stack), {stack.shape[0], slab.count, info_.columns});
        stack.read(0, slab.begin, rows);
        return rows;
    };
    Frames frames;
    if (sinograms_) {
        const MutableHostView rows = take(device_type_of(file_.data), sinograms_shape(slab.count));
        file_.data.read(slab.begin, 0, rows);
        frames.radios = rows.swap_axes(0, 1);
    } else {
        frames.radios = read_rows(file_.data);
    }
    if (file_.flats) {
        frames.flats = read_rows(*file_.flats);
    } else if (!air_.empty()) {
        const MutableHostView flat = take(DType::f32, {1, slab.count, info_.columns});
        fill_from_air(frames.radios, air_, flat);
        frames.flats = flat;
    }
    if (file_.darks) {
        frames.darks = read_rows(*file_.darks);
    }
    return frames;
}

Array ScanSource::upload(const Context& context, const Frames& frames) const {
    Array raw = sinograms_ ? context.upload(frames.radios.swap_axes(0, 1))
                           : context.upload(frames.radios).swap_axes(0, 1);
    if (!corrects_ && raw.dtype() == DType::f32) {
        return raw;
    }
    Array sinograms = raw.dtype() == DType::f32 ? raw : context.empty(DType::f32, raw.shape());
    if (corrects_ && frames.flats) {
        sino::correct_into(
            context, raw.swap_axes(0, 1), context.upload(*frames.flats), sinograms.swap_axes(0, 1),
            {.darks = frames.darks ? std::optional(context.upload(*frames.darks)) : std::nullopt});
    } else {
        sino::copy_rows(context, raw, sinograms);
    }
    return sinograms;
}

std::vector<FrameStack*> ScanSource::frame_stacks() {
    std::vector<FrameStack*> stacks{sinograms_ ? nullptr : &file_.data,
                                    file_.flats ? &*file_.flats : nullptr,
                                    file_.darks ? &*file_.darks : nullptr};
    std::erase(stacks, nullptr);
    return stacks;
}

} // namespace powertrain::io
