#include <powertrain/io/wlcss.hpp>

#include "io/formats.hpp"
#include "support/output_file.hpp"
#include "wlcss/bounds.hpp"
#include "wlcss/host_scoring.hpp"

namespace powertrain::io {

ScoreSeriesReport score_series(const Context& context, const std::filesystem::path& templates_path,
                               const std::filesystem::path& streams_path,
                               const std::filesystem::path& output,
                               const ScoreSeriesOptions& options) {
    const JobFiles files(options.write.overwrite);
    const Format& npy = npy_format();
    if (output.has_extension() && find_output_format(output, Role::any) != &npy) {
        throw FileError(output.string(),
                        "scores are written as NumPy, so the name should end in .npy");
    }
    const wlcss::IntegerSeries templates = read_integer_series(templates_path, options.series);
    const wlcss::IntegerSeries streams = read_integer_series(streams_path, options.series);
    // Before the file takes its room on the disk.
    wlcss::checked_bound(wlcss::summary_of(templates), wlcss::summary_of(streams), options.sets,
                         options.score.table);
    const wlcss::HostScoring job{templates,           streams,       options.sets,
                                 options.score.table, options.trace, options.memory,
                                 options.progress};
    const NewArray result = npy.create(output, {DType::i32, job.shape()}, {});
    wlcss::score_in_pieces(context, job, result.writer);
    result.commit();
    return {job.shape()};
}

} // namespace powertrain::io
