#include <powertrain/io/sinogram.hpp>

#include <cmath>

#include <powertrain/io/picture.hpp>

#include "io/stack_formats.hpp"
#include "pipeline/sinogram/coverage.hpp"
#include "pipeline/sinogram/preview.hpp"
#include "pipeline/sinogram/reconstruction.hpp"
#include "pipeline/sinogram/scan_axis.hpp"
#include "pipeline/sinogram/volume_sink.hpp"
#include "sinogram/stack.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

constexpr std::size_t max_whole_volume_bytes = std::size_t{64} << 30U;
/// OME-Zarr gets levels until no side is longer.
constexpr std::size_t smallest_level = 64;

/// One call of the public functions, from the checks to the last slab.
class ReconstructionRun {
public:
    ReconstructionRun(const Context& context, const std::filesystem::path& input,
                      const ReconstructOptions& options, const std::filesystem::path& output = {})
        : context_(context), options_(options),
          feed_(context, input,
                {options.scan,
                 {.attenuates = true, .needs_angles = true, .halftomo = options.halftomo},
                 options.projections,
                 options.slices,
                 options.memory,
                 options.progress,
                 output}) {
        Reconstruction::check(options);
        const ScanSource& source = feed_.source();
        sino::require_within(source.name(), "angles", source.info().angles.size(),
                             sino::max_extent);
        sino::require_within(source.name(), "columns", feed_.steps().shape()[2], sino::max_extent);
        const Coverage coverage(source.info().angles);
        require(!options.halftomo || coverage.is_full_turn(), source.name(),
                ": half-tomography needs 360 degrees, but its angles cover ",
                fixed(coverage.arc(), 1));
        if (options.volume.per_cm) {
            static_cast<void>(feed_.steps().required_pixel_size("--per-cm"));
        }
        source.warn(context);
    }

    [[nodiscard]] SinogramFeed& feed() noexcept { return feed_; }

    /// At the middle row. `lone_slices` are going to be made as well.
    double find_axis(const std::optional<double>& given,
                     std::vector<std::size_t> lone_slices = {}) {
        feed_.prepare({.probe_rows = rows_to_probe(feed_.source(), options_, !given),
                       .lone_slices = std::move(lone_slices)});
        settle_arc(feed_, options_);
        return given ? *given : search_scan_axis(feed_, options_).axis;
    }

    /// Settles the axis and the range. With `streams`, it gets ready for stream() too.
    ReconstructReport plan(bool streams) {
        const bool finds_range = options_.volume.dtype != DType::f32 && !options_.volume.range;
        const std::vector<std::size_t> probes =
            finds_range ? sino::probe_rows(feed_.steps().shape()[1]) : std::vector<std::size_t>();
        feed_.prepare({streams ? Reconstruction::estimated_cost(feed_, options_) : CostOfSlab(),
                       rows_to_probe(feed_.source(), options_, !options_.axis), probes});
        settle_arc(feed_, options_);
        ReconstructReport report{.scan = feed_.source().info(),
                                 .axis = options_.axis.value_or(0),
                                 .last_axis = options_.last_axis,
                                 .range = options_.volume.range,
                                 .optics = feed_.steps().optics()};
        if (!options_.axis) {
            const sino::FoundAxis found = search_scan_axis(feed_, options_);
            report.axis = found.ends ? (*found.ends)[0] : found.axis;
            report.last_axis = found.ends ? std::optional((*found.ends)[1]) : std::nullopt;
            context_.trim();
        }
        const Reconstruction& steps =
            steps_.emplace(feed_, options_, report.axis, report.last_axis);
        steps.warn();
        report.shape = {feed_.slices().count, steps.slice_shape()[0], steps.slice_shape()[1]};
        if (streams) {
            feed_.filter_slices();
        }
        if (finds_range) {
            report.range = range_of(steps, probes);
        }
        return report;
    }

    /// What the output says of itself before the axis is known.
    [[nodiscard]] StackTags tags() const {
        StackTags tags = feed_.tags("z:y:x");
        if (options_.volume.per_cm) {
            tags[stack_tag::units] = "1/cm";
        }
        return tags;
    }

    void stream(std::vector<Writer> levels, ReconstructReport& report) {
        const Reconstruction& steps = steps_.value(); // NOLINT(bugprone-unchecked-optional-access)
        const Slab all = feed_.slices();
        const std::size_t middle = all.begin + all.count / 2;
        const std::size_t level_count = levels.size();
        VolumeSink sink(context_, std::move(levels), report.range.value_or(std::array{0.0, 1.0}));
        const bool may_spoil = !options_.scan.repair || options_.normalize;
        const HostArray centres = HostArray::zeros(DType::f32, {may_spoil ? all.count : 0});
        const HostArray preview(DType::f32,
                                options_.preview.empty() ? Shape{0} : steps.slice_shape());

        SlabJob job{.slices = all};
        job.cost = [&](std::size_t slices) { return sink.cost(steps.cost(slices)); };
        job.outputs = [&](const Slab& slab) {
            const Slab own{slab.begin - all.begin, slab.count};
            std::vector<Writer> outputs = sink.outputs(own);
            outputs.emplace_back(may_spoil ? centres.slice(0, own.begin, own.end())
                                           : centres.slice(0, 0, 0));
            outputs.emplace_back(
                preview.slice(0, 0, slab.holds({middle, 1}) ? preview.extent(0) : 0));
            return outputs;
        };
        job.launch = [&](const Slab& slab, const Array& sinograms, std::span<const Array> outputs) {
            const Array slices = sink.room(outputs);
            steps.clean(sinograms);
            steps.solve(slab, sinograms, slices);
            sink.deliver({slab.begin - all.begin, slab.count}, slices, outputs);
            if (may_spoil) {
                // One such value spreads over its filtered row, and so reaches the centre.
                copy_into(context_,
                          slices.select(2, slices.extent(2) / 2).select(1, slices.extent(1) / 2),
                          outputs[level_count]);
            }
            if (outputs.back().size() > 0) {
                copy_into(context_, slices.select(0, middle - slab.begin), outputs.back());
            }
        };
        report.slabs = feed_.stream(job, true);

        feed_.warn_of_repairs(false);
        const auto values = centres.values<float>();
        if (const auto spoilt = std::count_if(values.begin(), values.end(),
                                              [](float value) { return !std::isfinite(value); })) {
            context_.warn(concat(feed_.source().name(), ": ", spoilt, " of ", all.count,
                                 " slices are NaN, from a NaN or an infinity in their sinograms"));
        }
        if (!options_.preview.empty()) {
            write_picture(options_.preview, grey_picture(preview));
        }
    }

private:
    std::array<double, 2> range_of(const Reconstruction& steps,
                                   const std::vector<std::size_t>& probes) {
        const Shape& shape = steps.slice_shape();
        const HostArray slice(DType::f32, {1, shape[0], shape[1]});
        RangeFinder finder(probes.size() * slice.size());
        SlabJob job{.cost = [&](std::size_t slices) { return steps.cost(slices); },
                    .outputs = [&](const Slab&) { return std::vector<Writer>{slice}; }};
        job.launch = [&](const Slab& slab, const Array& sinograms, std::span<const Array> outputs) {
            steps.clean(sinograms);
            steps.solve(slab, sinograms, outputs[0]);
        };
        for (const std::size_t probe : probes) {
            job.slices = {probe, 1};
            feed_.stream(job, false);
            finder.add(slice.values<float>());
        }
        return finder.range();
    }

    const Context& context_;
    const ReconstructOptions& options_;
    SinogramFeed feed_;
    std::optional<Reconstruction> steps_;
};

void check_preview(const ReconstructOptions& options) {
    if (!options.preview.empty()) {
        check_picture_output(options.preview);
    }
}

void add_planned_tags(StackTags& tags, const ReconstructReport& report) {
    tags[stack_tag::rotation_axis] = concat(report.axis);
    if (report.last_axis) {
        tags[stack_tag::last_rotation_axis] = concat(*report.last_axis);
    }
    if (report.range) {
        tags[stack_tag::range_low] = concat((*report.range)[0]);
        tags[stack_tag::range_high] = concat((*report.range)[1]);
    }
}

NewLevels create_levels(const std::filesystem::path& path, const ArrayLayout& layout,
                        const StackTags& tags) {
    if (&output_format(path, Role::stack) == &zarr_format()) {
        return create_zarr(path, layout, tags, smallest_level);
    }
    const NewArray array =
        create_array(path, layout, {.role = Role::stack, .metadata = {.tags = tags}});
    return {{array.writer}, array.commit};
}

} // namespace

ReconstructReport reconstruct_scan(const Context& context, const std::filesystem::path& input,
                                   const std::filesystem::path& output,
                                   const ReconstructOptions& options) {
    const JobFiles files(options.write.overwrite);
    output_format(output, Role::stack);
    ReconstructionRun run(context, input, options, output);
    StackTags tags = run.tags();
    check_stack_output(output, run.feed().slices().count, tags);
    check_preview(options);
    ReconstructReport report = run.plan(true);
    add_planned_tags(tags, report);
    const NewLevels volume = create_levels(output, {options.volume.dtype, report.shape}, tags);
    run.stream(volume.levels, report);
    volume.commit();
    return report;
}

HostArray reconstruct_slices(const Context& context, const std::filesystem::path& input,
                             const ReconstructOptions& options) {
    const JobFiles files(options.write.overwrite);
    ReconstructionRun run(context, input, options);
    check_preview(options);
    ReconstructReport report = run.plan(true);
    const std::size_t bytes = report.shape.size() * size_of(options.volume.dtype);
    require(bytes <= max_whole_volume_bytes, input.string(), ": ", format_bytes(bytes),
            " of slices are more than the ", format_bytes(max_whole_volume_bytes),
            " that can be held at once: ask for fewer");
    HostArray volume(options.volume.dtype, report.shape);
    run.stream({volume}, report);
    return volume;
}

ReconstructReport plan_reconstruction(const Context& context, const std::filesystem::path& input,
                                      const ReconstructOptions& options) {
    return ReconstructionRun(context, input, options).plan(false);
}

double find_scan_axis(const Context& context, const std::filesystem::path& input,
                      const ReconstructOptions& options) {
    ReconstructionRun run(context, input, options);
    const double axis = run.find_axis(std::nullopt);
    run.feed().warn_of_repairs(true);
    return axis;
}

double write_axis_sheet(const Context& context, const std::filesystem::path& input,
                        const std::filesystem::path& png, const ReconstructOptions& options,
                        const AxisSheetOptions& sheet) {
    constexpr std::size_t max_trials = 64;
    constexpr std::size_t largest_default_tile = 1024;
    require(sheet.trials >= 1 && sheet.trials <= max_trials, "sino axis: a sheet has from 1 to ",
            max_trials, " trials, not ", sheet.trials);
    require(sheet.step > 0, "sino axis: the step between trials must be over 0, not ", sheet.step);
    const JobFiles files(options.write.overwrite);
    ReconstructionRun run(context, input, options);
    check_picture_output(png);
    SinogramFeed& feed = run.feed();
    const std::size_t rows = feed.source().info().slices;
    const Slab slice =
        feed.steps().slices_of({std::min(options.axis_slice.value_or(rows / 2), rows - 1), 1});
    const double middle = run.find_axis(options.axis, {slice.begin});

    ReconstructOptions tile = options;
    tile.volume = {};
    const std::size_t whole = Reconstruction(feed, tile, middle, std::nullopt).slice_shape()[0];
    const std::size_t size = options.size.value_or(std::min(whole, largest_default_tile));
    tile.size = size;
    const HostArray tiles(DType::f32, {sheet.trials, size, size});
    std::vector<std::string> labels;
    SlabJob job{.slices = slice,
                .cost = [&](std::size_t) { return SlabCost{.outputs = tiles.bytes()}; },
                .outputs =
                    [&](const Slab&) {
                        std::vector<Writer> outputs;
                        for (std::size_t trial = 0; trial < sheet.trials; ++trial) {
                            outputs.emplace_back(tiles.slice(0, trial, trial + 1));
                        }
                        return outputs;
                    }};
    job.launch = [&](const Slab& slab, const Array& sinogram, std::span<const Array> outputs) {
        const std::size_t middle_trial = sheet.trials / 2;
        Reconstruction(feed, tile, middle, std::nullopt).clean(sinogram);
        for (std::size_t trial = 0; trial < sheet.trials; ++trial) {
            const double axis = middle + sheet.step * (static_cast<double>(trial) -
                                                       static_cast<double>(middle_trial));
            Reconstruction(feed, tile, axis, std::nullopt).solve(slab, sinogram, outputs[trial]);
            labels.push_back(fixed(axis, 2));
        }
    };
    feed.stream(job, false);
    write_picture(png, labelled_sheet(grey_picture(tiles), labels));
    return middle;
}

} // namespace powertrain::io
