#include "pipeline/sinogram/scan_axis.hpp"

#include <cmath>
#include <numeric>

#include "pipeline/sinogram/coverage.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

bool arc_is_open(const ScanSource& source, const ReconstructOptions& options) {
    return source.info().angles_assumed && !options.halftomo;
}

/// The sinogram (1, A, N) with these rows.
Array with_rows(const Context& context, const Array& sinogram,
                const std::vector<std::size_t>& rows) {
    std::vector<std::size_t> as_taken(rows.size());
    std::iota(as_taken.begin(), as_taken.end(), 0);
    if (rows == as_taken) {
        return sinogram.slice(1, 0, rows.size());
    }
    const HostArray all = sinogram.download();
    const HostArray chosen(DType::f32, {1, rows.size(), all.extent(2)});
    for (std::size_t row = 0; row < rows.size(); ++row) {
        copy_into(all.select(1, rows[row]), chosen.select(1, row));
    }
    return context.upload(chosen);
}

} // namespace

std::vector<std::size_t> rows_to_probe(const ScanSource& source, const ReconstructOptions& options,
                                       bool searches) {
    const std::size_t slices = source.info().slices;
    require(options.axis_slice.value_or(0) < slices, source.name(), ": has no slice ",
            options.axis_slice.value_or(0), ": its last is ", slices - 1);
    if (!searches && !arc_is_open(source, options)) {
        return {};
    }
    return options.axis_slice ? std::vector{*options.axis_slice} : sino::probe_rows(slices);
}

void settle_arc(SinogramFeed& feed, const ReconstructOptions& options) {
    ScanSource& source = feed.source();
    // Without repair, a NaN spoils only its own slice, and so must not stop the job here.
    if (!arc_is_open(source, options) || (!options.scan.repair && options.axis)) {
        return;
    }
    std::vector<std::size_t> rows = rows_to_probe(source, options, true);
    std::swap(rows.front(), rows[rows.size() / 2]);
    sino::Arc arc = sino::Arc::unknown;
    for (auto row = rows.begin(); row != rows.end() && arc == sino::Arc::unknown; ++row) {
        arc = sino::arc_of(feed.context(), feed.probe(*row));
    }
    if (arc == sino::Arc::full_turn || arc == sino::Arc::closed_turn) {
        const bool closed = options.scan.endpoint || arc == sino::Arc::closed_turn;
        source.spread_angles(360, closed);
        feed.context().warn(
            concat(source.name(),
                   ": has no angles, but its halves mirror each other and it ends as "
                   "it began, so it is read as with --arc 360",
                   closed ? " --endpoint" : ""));
    } else if (arc == sino::Arc::doubtful && !options.axis) {
        feed.context().warn(concat(source.name(),
                                   ": is taken to cover 180 degrees, but its last projection looks "
                                   "like its first; if it covers a full turn, say --arc 360"));
    }
}

sino::FoundAxis search_scan_axis(SinogramFeed& feed, const ReconstructOptions& options) {
    const ScanSource& source = feed.source();
    const Coverage coverage(source.info().angles);
    require(coverage.arc() > 0 && coverage.reaches(175), source.name(), ": its angles cover only ",
            fixed(coverage.arc(), 1), " of the 180 degrees that a search needs; give --axis");
    const bool full_turn = coverage.is_full_turn();
    std::vector<std::size_t> rows = coverage.even_rows();
    const std::optional<std::size_t> opposite = full_turn ? std::nullopt : coverage.row_at(180);
    if (opposite) {
        rows.push_back(*opposite);
    }
    const auto probe = [&](std::size_t row) {
        const Array sinogram = feed.probe(row);
        if (options.stripes) {
            sino::remove_stripes_into(feed.context(), sinogram, sinogram, *options.stripes);
        }
        return with_rows(feed.context(), sinogram, rows);
    };
    const sino::FoundAxis found = sino::search_axis(
        feed.context(), rows_to_probe(source, options, true), source.info().slices, probe,
        {full_turn, options.search, opposite.has_value()}, coverage.steps_short_of(180));
    // As it is printed, so that typing it in gives the same slices.
    const auto rounded = [](double axis) { return std::round(100 * axis) / 100; };
    const auto [first, last] = found.ends.value_or(std::array{0.0, 0.0});
    return {rounded(found.axis),
            found.ends ? std::optional(std::array{rounded(first), rounded(last)}) : std::nullopt};
}

} // namespace powertrain::io
