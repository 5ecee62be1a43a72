#include "pipeline/sinogram/scan_source.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <numbers>
#include <numeric>

#include "pipeline/sinogram/coverage.hpp"
#include "sinogram/row_pass.hpp"
#include "support/require.hpp"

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

/// Photon counters give their highest count for a gap or a masked pixel.
Reader without_masked_counts(const Reader& floats) {
    const auto read = [floats](const Shape& origin, const MutableHostView& out) {
        floats.read(origin, out);
        const auto values = out.values<float>();
        std::replace(values.begin(), values.end(), static_cast<float>(UINT32_MAX), NAN);
    };
    return {floats.dtype(), floats.shape(), read, floats.storage()};
}

Reader as_device_frames(const Reader& frames, bool flipped, bool repairs) {
    const Reader cast =
        (flipped ? flipped_frames(frames) : frames).as(device_type_of(frames.dtype()));
    return repairs && frames.dtype() == DType::u32 ? without_masked_counts(cast) : cast;
}

/// Whether some projections have the open beam at both edges, and a shadow between. Air has an
/// attenuation of 0, and no sample one in the hundreds.
bool looks_like_light(const Reader& radios) {
    constexpr std::size_t parts = 32;
    const std::size_t width = radios.extent(2) / parts;
    const Reader row = radios.slice(1, radios.extent(1) / 2, radios.extent(1) / 2 + 1);
    bool light = width > 0;
    for (std::size_t quarter = 0; light && quarter < 4; ++quarter) {
        const std::size_t angle = quarter * radios.extent(0) / 4;
        const HostArray line = row.slice(0, angle, angle + 1).read_all();
        std::array<float, parts> medians{};
        for (std::size_t part = 0; part < parts; ++part) {
            const auto own =
                line.values<float>().subspan(part * (line.size() - width) / (parts - 1), width);
            std::vector<float> sorted;
            std::copy_if(own.begin(), own.end(), std::back_inserter(sorted),
                         [](float value) { return std::isfinite(value); });
            std::sort(sorted.begin(), sorted.end());
            medians[part] = sorted.empty() ? 0 : sorted[sorted.size() / 2];
        }
        const auto [dimmest, brightest] = std::minmax_element(medians.begin(), medians.end());
        const float beam =
            std::min({medians[0], medians[1], medians[parts - 2], medians[parts - 1]});
        light = (std::abs(beam - 1) < 0.1F || beam > 500) && *brightest < 1.08F * beam &&
                *dimmest<0.9F * beam&& * dimmest> - 0.05F * beam;
    }
    return light;
}

/// For each of the rows, the median over the frames of its mean.
std::vector<double> median_levels(const Reader& frames, const Slab& rows) {
    const HostArray values = frames.slice(1, rows.begin, rows.end()).as(DType::f32).read_all();
    std::vector<double> medians;
    for (std::size_t row = 0; row < rows.count; ++row) {
        std::vector<double> levels(values.extent(0));
        for (std::size_t frame = 0; frame < levels.size(); ++frame) {
            for (const float value : values.select(0, frame).select(0, row).values<float>()) {
                levels[frame] += std::isfinite(value) ? value : 0;
            }
        }
        std::sort(levels.begin(), levels.end());
        medians.push_back((levels[levels.size() / 2] + levels[(levels.size() - 1) / 2]) /
                          static_cast<double>(2 * values.extent(2)));
    }
    return medians;
}

} // namespace

ScanSource::ScanSource(const std::filesystem::path& path, const ScanOptions& options, ScanUse use)
    : name_(path.string()), file_(open_scan_file(path, options)),
      masks_counts_(options.repair && options.correct.value_or(use.attenuates)) {
    FrameStack data = file_.data.value_or(FrameStack{});
    single_image_ = data.single_image;
    sinograms_ = single_image_ || file_.sinograms.value_or(options.sinograms);
    projections_ = data.frames.extent(sinograms_ ? 1 : 0);
    info_ = {.format = file_.format,
             .dtype = data.frames.dtype(),
             .slices = data.frames.extent(sinograms_ ? 0 : 1),
             .columns = data.frames.extent(2)};
    skip_projections(options.skip);
    choose_angles(options, use);
    if (!options.skip.empty()) {
        data.frames = sinograms_ ? data.frames.swap_axes(0, 1) : data.frames;
        sinograms_ = false;
        data = select_frames(data, kept_);
    }
    stored_ = as_device_frames(data.frames, file_.flipped, masks_counts_);

    flats_ = choose_frames(file_.flats, Calibration::flats, options);
    darks_ = choose_frames(file_.darks, Calibration::darks, options);
    info_.flats = flats_ ? flats_->extent(0) : 0;
    info_.darks = darks_ ? darks_->extent(0) : 0;
    choose_correction(options, use);
    if (flats_ && file_.flats && !file_.flats->numbers.empty()) {
        correction_.radio_frames = data.numbers;
        correction_.flat_frames = file_.flats->numbers;
    }
}

void ScanSource::skip_projections(const std::vector<IndexRange>& ranges) {
    std::vector<bool> skipped(projections_);
    for (const IndexRange& range : ranges) {
        const Slab some = checked_range(name_, "projections to --skip", range, projections_);
        std::fill_n(skipped.begin() + static_cast<std::ptrdiff_t>(some.begin), some.count, true);
    }
    for (std::size_t index = 0; index < projections_; ++index) {
        skipped[index] ? void() : kept_.push_back(index);
    }
    require(!kept_.empty(), name_, ": --skip leaves no projection");
}

void ScanSource::spread_angles(double arc, bool endpoint) {
    const std::size_t steps = endpoint ? std::max<std::size_t>(projections_ - 1, 1) : projections_;
    info_.angles.clear();
    for (const std::size_t index : kept_) {
        info_.angles.push_back(arc * static_cast<double>(index) / static_cast<double>(steps));
    }
}

void ScanSource::choose_angles(const ScanOptions& options, ScanUse use) {
    const bool spread = options.arc || options.endpoint;
    const bool given = !options.angles.empty();
    require(!spread || !given, name_, ": give either the angles or their arc");
    require(options.theta.empty() || !(spread || given), name_,
            ": give the angles only once, with --theta, --angles or --arc");
    if (given || file_.angles) {
        const std::string source = given ? "the list of angles" : file_.angles_place;
        const std::vector<double> all = file_.angles.value_or(options.angles);
        if (all.size() != projections_) {
            throw FileError(name_, concat(source, " has ", all.size(), " angles, but there are ",
                                          projections_, " projections"));
        }
        for (const std::size_t index : kept_) {
            require(std::isfinite(all[index]), name_, ": ", source, " holds the angle ",
                    all[index]);
            info_.angles.push_back(all[index]);
        }
        const auto [lowest, highest] =
            std::minmax_element(info_.angles.begin(), info_.angles.end());
        if (const double span = *highest - *lowest;
            !file_.angles_have_units && span >= 3 && span <= 6.4) {
            file_.warnings.push_back(concat(name_, ": ", source, " spans only ", fixed(span, 2),
                                            ", so it is read as radians"));
            std::for_each(info_.angles.begin(), info_.angles.end(),
                          [](double& angle) { angle *= 180 / std::numbers::pi; });
        }
        correction_.angles = Coverage(info_.angles).turned();
        return;
    }
    const double arc = options.arc.value_or(use.halftomo ? 360 : 180);
    require(std::isfinite(arc) && arc != 0, name_, ": the arc cannot be ", arc, " degrees");
    spread_angles(arc, options.endpoint);
    info_.angles_assumed = !options.arc;
    if ((use.needs_angles || use.halftomo) && !sinograms_ && !file_.missing_file.empty()) {
        throw FileError(name_, file_.missing_file + "; to go on without it, give --angles");
    }
    if (use.needs_angles && !spread && !file_.angles_place.empty()) {
        file_.warnings.push_back(concat(name_, ": ", file_.angles_place, " is missing; assuming ",
                                        projections_, " angles over ", arc, " degrees"));
    }
}

std::optional<Reader> ScanSource::choose_frames(std::optional<FrameStack>& frames, Calibration kind,
                                                const ScanOptions& options) const {
    const std::filesystem::path& path = kind == Calibration::flats ? options.flats : options.darks;
    if (!path.empty()) {
        frames = open_calibration(path, kind, options);
    }
    if (!frames) {
        return std::nullopt;
    }
    // For one sinogram, each row of an image is a frame.
    const Reader stack =
        frames->single_image && info_.slices == 1 ? frames->frames.swap_axes(0, 1) : frames->frames;
    if (stack.extent(1) != info_.slices || stack.extent(2) != info_.columns) {
        throw FileError(frames->name,
                        concat("its frames are ", stack.extent(2), 'x', stack.extent(1),
                               ", but the projections are ", info_.columns, 'x', info_.slices));
    }
    return as_device_frames(stack, file_.flipped, masks_counts_);
}

void ScanSource::choose_correction(const ScanOptions& options, ScanUse use) {
    const bool asked =
        !options.flats.empty() || !options.darks.empty() || options.air || options.flat_scale != 1;
    holds_counts_ = options.correct ? *options.correct
                                    : asked || flats_ || !file_.flats_place.empty() ||
                                          !is_floating(info_.dtype) ||
                                          (use.attenuates && looks_like_light(radios()));
    corrects_ = options.correct.value_or(asked || (use.attenuates && holds_counts_));
    repairs_ = options.repair && (corrects_ || (use.attenuates && is_floating(info_.dtype)));
    require(corrects_ || !asked, name_,
            ": flats, darks, air and --flat-scale are of use only with correction");
    require(!options.air || options.flats.empty(), name_, ": give either flats or air columns");
    require(options.flat_scale > 0 && std::isfinite(options.flat_scale),
            "sino: --flat-scale must be over 0, not ", options.flat_scale);
    correction_.flat_scale = options.flat_scale;
    correction_.repair = repairs_;
    if (options.air) {
        const Slab band = checked_range(name_, "air columns", *options.air, info_.columns);
        air_ = {band.begin, band.begin, band.count};
    } else if (corrects_ && !flats_ && !file_.flats_place.empty()) {
        throw FileError(name_, concat("has no flats: ", file_.flats_place,
                                      " is missing; give "
                                      "--flats or --air, or --no-correct if it holds attenuation"));
    } else if (corrects_ && !flats_) {
        const std::size_t band = std::clamp<std::size_t>(info_.columns / 16, 1, edge_band);
        air_ = {0, info_.columns - band, band};
        file_.warnings.push_back(
            concat(name_, ": has no flats, so the ", band,
                   " columns at the brighter edge stand in for them; give ",
                   file_.format == "HDF5" ? "--keys, " : "",
                   "--flats or --air, or --no-correct if it holds attenuation"));
    }
    if (air_ || !(corrects_ || use.keeps_frames)) {
        flats_.reset();
    }
    if (!(corrects_ || use.keeps_frames)) {
        darks_.reset();
    }
}

Slab ScanSource::slab_of(const IndexRange& slices) const {
    return checked_range(name_, "slices", slices, info_.slices);
}

void ScanSource::warn(const Context& context) const {
    for (const std::string& warning : file_.warnings) {
        context.warn(warning);
    }
}

void ScanSource::require_beam(std::size_t row) const {
    if (!repairs_ || !flats_) {
        return;
    }
    const auto has_beam = [&, flats = *flats_](const Slab& rows) {
        const std::vector<double> bright = median_levels(flats, rows);
        const std::vector<double> dim =
            darks_ ? median_levels(*darks_, rows) : std::vector<double>(rows.count);
        return !std::equal(bright.begin(), bright.end(), dim.begin(), std::less_equal());
    };
    constexpr std::size_t pixels_at_once = std::size_t{1} << 22U;
    const std::size_t step =
        std::max<std::size_t>(pixels_at_once / ((info_.flats + info_.darks) * info_.columns), 1);
    bool found = has_beam({row, 1});
    for (std::size_t begin = 0; !found && begin < info_.slices; begin += step) {
        found = has_beam({begin, std::min(step, info_.slices - begin)});
    }
    if (!found) {
        throw FileError(name_, "its flats are no brighter than its darks in any detector row");
    }
}

std::vector<Reader*> ScanSource::stacks() {
    std::vector<Reader*> all{sinograms_ ? nullptr : &stored_, flats_ ? &*flats_ : nullptr,
                             darks_ ? &*darks_ : nullptr};
    std::erase(all, nullptr);
    return all;
}

std::vector<Reader> ScanSource::inputs(const Slab& rows) const {
    std::vector<Reader> all{stored_.slice(sinograms_ ? 0 : 1, rows.begin, rows.end())};
    for (const std::optional<Reader>& frames : {flats_, darks_}) {
        if (frames) {
            all.push_back(frames->slice(1, rows.begin, rows.end()));
        }
    }
    return all;
}

std::size_t ScanSource::bytes_per_slice() const {
    const std::vector<Reader> row = inputs({0, 1});
    return std::accumulate(row.begin(), row.end(), std::size_t{0},
                           [](std::size_t sum, const Reader& one) { return sum + one.bytes(); });
}

Array ScanSource::launch(const Context& context, std::span<const Array> inputs, bool minus_log,
                         const Array& repairs) const {
    const Array raw = sinograms_ ? inputs[0].swap_axes(0, 1) : inputs[0];
    Array out = raw.dtype() == DType::f32
                    ? raw
                    : context.empty(DType::f32, raw.swap_axes(0, 1).shape()).swap_axes(0, 1);
    if (corrects_) {
        sino::CorrectOptions options = correction_;
        options.darks = darks_ ? std::optional(inputs.back()) : std::nullopt;
        options.minus_log = minus_log;
        options.repairs = repairs_ ? std::optional(repairs) : std::nullopt;
        sino::correct_into(context, raw, air_ ? sino::air_flat(context, raw, *air_) : inputs[1],
                           out, options);
    } else if (repairs_) {
        sino::repair_into(context, raw, out, {repairs});
    } else if (raw.dtype() != DType::f32) {
        sino::copy_rows(context, raw.swap_axes(0, 1), out.swap_axes(0, 1));
    }
    return out;
}

} // namespace powertrain::io
