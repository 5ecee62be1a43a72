#include "pipeline/sinogram/feed.hpp"

#include "pipeline/sinogram/scratch_stack.hpp"
#include "sinogram/repairs.hpp"
#include "support/arithmetic.hpp"
#include "support/sections.hpp"

namespace powertrain::io {
namespace {

ScanUse use_for(const FeedOptions& options) {
    ScanUse use = options.use;
    use.attenuates = use.attenuates || needs_attenuation(options.projections);
    return use;
}

std::filesystem::path or_temporary(const std::filesystem::path& path) {
    std::error_code ignored;
    return path.empty() ? std::filesystem::temp_directory_path(ignored) / "powertrain-scan" : path;
}

} // namespace

SinogramFeed::SinogramFeed(Context context, const std::filesystem::path& input,
                           const FeedOptions& options)
    : context_(std::move(context)), source_(input, options.scan, use_for(options)),
      steps_(source_, options.projections),
      slices_(steps_.slices_of(source_.slab_of(options.rows))), memory_(options.memory),
      scratch_near_(or_temporary(options.scratch_near)), progress_(options.progress, slices_.count),
      repairs_(HostArray::zeros(DType::u32, {source_.info().slices, sino::kinds_of_repair})) {}

StackTags SinogramFeed::tags(const char* axes) const {
    StackTags tags{{stack_tag::axes, axes}, {stack_tag::first_slice, concat(slices_.begin)}};
    if (slices_.count < steps_.shape()[1]) {
        tags[stack_tag::scan_slices] = concat(steps_.shape()[1]);
    }
    if (const std::optional<double> size = steps_.pixel_size()) {
        tags[stack_tag::pixel_size] = concat(*size);
    }
    return tags;
}

CostOfSlab SinogramFeed::with_inputs(const CostOfSlab& cost, bool filtered) const {
    const std::size_t sinogram = steps_.shape()[0] * steps_.shape()[2] * sizeof(float);
    const std::size_t raw_sinogram = steps_.shape()[0] * source_.info().columns * sizeof(float);
    return [=, this, row_bytes = source_.bytes_per_slice()](std::size_t slices) {
        SlabCost all = cost(slices);
        const std::size_t rows =
            steps_.rows_for({steps_.shape()[1] > slices ? 1U : 0U, slices}).count;
        const std::size_t floats = filtered ? slices * sinogram : rows * raw_sinogram;
        all.inputs = filtered ? floats : rows * row_bytes;
        all.scratch += filtered ? 0 : (steps_.wants_transmission() ? 2 : 1) * floats;
        all.largest = std::max({all.largest, all.inputs, floats});
        return all;
    };
}

void SinogramFeed::prepare(const Needs& needs) {
    const std::size_t height = steps_.shape()[1];
    std::vector<Slab> rows;
    std::size_t rows_in_slab = 1;
    std::size_t reads = needs.probe_rows.size() + needs.lone_slices.size();
    if (needs.cost) {
        rows.push_back(steps_.rows_for(slices_.widened(steps_.reach(), height)));
        rows_in_slab = steps_.bin() * slices_per_slab(context_, with_inputs(needs.cost, false),
                                                      rows.back().count, memory_);
        reads += ceil_div(rows.back().count, rows_in_slab);
        progress_.add_passes(steps_.filters() ? 3 : 1);
    }
    for (const std::size_t row : needs.probe_rows) {
        rows.push_back({row, 1});
    }
    for (const std::size_t slice : needs.lone_slices) {
        rows.push_back(steps_.rows_for(Slab{slice, 1}.widened(steps_.reach(), height)));
    }
    if (rows.empty()) {
        return;
    }

    std::vector<Reader*> packed = source_.stacks();
    std::erase_if(packed, [&](const Reader* frames) {
        // Reading a row of a frame costs about as much as reading this many.
        const std::size_t at_once = std::min(frames->storage().block[1], frames->extent(1));
        const bool probes_cost_more = at_once * needs.probe_rows.size() > rows.front().count &&
                                      at_once * frames->extent(2) > (std::size_t{1} << 16U);
        return reads <= 2 || (at_once <= 2 * rows_in_slab && !probes_cost_more);
    });
    progress_.add_passes(packed.empty() ? 0 : 1);
    for (Reader* const frames : packed) {
        *frames =
            unpacked(*frames, rows, scratch_near_, scan_budget(context_, memory_).total,
                     frames == packed.front() ? progress_.next() : progress_.standing_still());
    }
    source_.require_beam(rows.front().begin + rows.front().count / 2);
}

Writer SinogramFeed::repairs_of(const Slab& rows) {
    const auto write = [this, rows](const Shape& origin, const HostView& part) {
        const std::lock_guard lock(repairs_mutex_);
        Writer(repairs_.slice(0, rows.begin, rows.end())).write(origin, part);
    };
    return {DType::u32, {source_.repairs() ? rows.count : 0, sino::kinds_of_repair}, write};
}

Array SinogramFeed::probe(std::size_t row) {
    Array sinogram =
        context_.empty(DType::f32, {1, source_.info().angles.size(), source_.info().columns});
    const auto launch = [&](std::size_t, auto inputs, auto outputs) {
        copy_into(context_,
                  source_.launch(context_, inputs, true, outputs[0]).reshape(sinogram.shape()),
                  sinogram);
    };
    const auto piece = [&](std::size_t) {
        return runtime::Piece{source_.inputs({row, 1}), {repairs_of({row, 1})}};
    };
    runtime::drive(context_, {1, piece, launch, progress_.standing_still()});
    return sinogram;
}

std::size_t SinogramFeed::run_pass(const SlabJob& job, const Filtered* from,
                                   const Progress& progress) {
    const CostOfSlab cost = with_inputs(job.cost, from != nullptr);
    if (job.slices.count > 1 && !fits_budget(context_, cost(1), memory_)) {
        context_.warn(concat(source_.name(), ": one slice needs more than the memory budget of ",
                             format_bytes(scan_budget(context_, memory_).total)));
    }
    const std::size_t depth = slices_per_slab(context_, cost, job.slices.count, memory_);
    const auto slab_at = [&](std::size_t index) {
        return Slab{job.slices.begin + index * depth,
                    std::min(depth, job.slices.count - index * depth)};
    };
    const auto piece = [&](std::size_t index) {
        const Slab slab = slab_at(index);
        runtime::Piece next{.outputs = job.outputs(slab)};
        if (from != nullptr) {
            const std::size_t first = slab.begin - from->slices.begin;
            next.inputs = {from->radios.slice(1, first, first + slab.count)};
        } else {
            next.inputs = source_.inputs(steps_.rows_for(slab));
            next.outputs.push_back(repairs_of(steps_.rows_for(slab)));
        }
        return next;
    };
    const auto launch = [&](std::size_t index, auto inputs, std::span<const Array> outputs) {
        const Slab slab = slab_at(index);
        if (from != nullptr) {
            job.launch(slab, inputs[0].swap_axes(0, 1), outputs);
            return;
        }
        const Array radios = steps_.launch(
            context_,
            source_.launch(context_, inputs, !steps_.wants_transmission(), outputs.back()), slab);
        job.launch(slab, radios.swap_axes(0, 1), outputs.first(outputs.size() - 1));
    };
    const std::size_t slabs = ceil_div(job.slices.count, depth);
    runtime::drive(context_, {slabs, piece, launch, progress});
    return slabs;
}

// A filter reaches over hundreds of rows, far more than a slab of sinograms has. So it gets a pass
// of its own, over projections, between one that corrects slabs and one that reconstructs them.
SinogramFeed::Filtered SinogramFeed::filter(const Slab& slices, bool is_main) {
    const auto next_progress = [&] {
        return is_main ? progress_.next() : progress_.standing_still();
    };
    const std::size_t angles = steps_.shape()[0];
    const std::size_t columns = steps_.shape()[2];
    const std::size_t reach = steps_.reach();
    const Slab wide = slices.widened(reach, steps_.shape()[1]);
    const ScratchStack corrected(scratch_near_, {DType::f32, {angles, wide.count, columns}});
    SlabJob correction{.slices = wide};
    correction.cost = [&](std::size_t count) {
        return SlabCost{.outputs = count * angles * columns * sizeof(float)};
    };
    correction.outputs = [&, out = corrected.writer()](const Slab& slab) {
        return std::vector{out.slice(1, slab.begin - wide.begin, slab.end() - wide.begin)};
    };
    correction.launch = [&](const Slab&, const Array& sinograms, std::span<const Array> outputs) {
        copy_into(context_, sinograms.swap_axes(0, 1), outputs[0]);
    };
    run_pass(correction, nullptr, next_progress());

    const auto cost_of = [&](std::size_t pairs, std::size_t rows) {
        const Shape read{2 * pairs, std::min(rows + 2 * reach, wide.count), columns};
        const std::size_t bytes = read.size() * sizeof(float);
        return SlabCost{bytes, 2 * pairs * rows * columns * sizeof(float),
                        steps_.filter_scratch(context_, read), bytes};
    };
    // Cutting finer than the reach would save little, and repeat much.
    std::size_t rows = std::min(slices.count, std::max<std::size_t>(4096, 4 * reach));
    while (rows > std::max<std::size_t>(reach, 8) &&
           !fits_budget(context_, cost_of(1, rows), memory_)) {
        rows = ceil_div(rows, 2);
    }
    const std::size_t pairs = slices_per_slab(
        context_, [&](std::size_t count) { return cost_of(count, rows); }, ceil_div(angles, 2),
        memory_);
    const ScratchStack result(scratch_near_, {DType::f32, {angles, slices.count, columns}});
    const Reader in = corrected.reader();
    const Writer out = result.writer();
    const std::vector<Section> sections =
        cut_into_sections(out.shape(), {.grain = {2 * pairs, rows}});
    const auto rows_read = [&](const Section& section) {
        return Slab{slices.begin - wide.begin + section.origin[1], section.shape[1]}.widened(
            reach, wide.count);
    };
    const auto piece = [&](std::size_t index) {
        Section read = sections[index];
        read.origin[1] = rows_read(sections[index]).begin;
        read.shape[1] = rows_read(sections[index]).count;
        return runtime::Piece{{section_of(in, read)}, {section_of(out, sections[index])}};
    };
    const auto launch = [&](std::size_t index, auto inputs, auto outputs) {
        const std::size_t first = slices.begin - wide.begin + sections[index].origin[1];
        steps_.filter(context_, inputs[0], first - rows_read(sections[index]).begin, outputs[0]);
    };
    context_.trim();
    runtime::drive(context_, {sections.size(), piece, launch, next_progress()});
    context_.trim();
    return {slices, result.reader()};
}

void SinogramFeed::filter_slices() {
    if (steps_.filters() && !filtered_) {
        filtered_ = filter(slices_, true);
    }
}

std::size_t SinogramFeed::stream(const SlabJob& job, bool is_main) {
    if (is_main) {
        filter_slices();
    }
    std::optional<Filtered> from = filtered_;
    if (steps_.filters() && !(from && from->slices.holds(job.slices))) {
        from = filter(job.slices, false);
    }
    return run_pass(job, from ? &*from : nullptr,
                    is_main ? progress_.next() : progress_.standing_still());
}

void SinogramFeed::warn_of_repairs(bool everywhere) const {
    const std::span<const sino::Repairs> all = sino::repairs_in(repairs_);
    const std::string summary = sino::summary_of(
        everywhere ? all : all.subspan(slices_.begin * steps_.bin(), slices_.count * steps_.bin()));
    if (!summary.empty()) {
        context_.warn(concat(source_.name(), ": ", summary));
    }
}

} // namespace powertrain::io
