#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <powertrain/progress.hpp>
#include <powertrain/wlcss/model.hpp>

namespace powertrain::wlcss {

inline constexpr std::size_t max_examples = 1'000'000;
inline constexpr std::size_t max_grid = std::size_t{1} << 24U;

enum class Templates {
    /// Every example is a template.
    all,
    /// For each class, the example with the highest summed score on the others.
    one,
};

enum class Features {
    /// Spots in frames, and classifies by frames, samples or both, as the examples favour.
    frames,
    /// Only samples, on linear levels. A table implies it, and so do more than 128 channels.
    raw,
};

struct TrainOptions {
    /// Not used with a table.
    std::size_t levels = 64;
    Templates templates = Templates::all;
    /// The parameter sets to try on samples; of equally fit ones the first wins. With a grid, or
    /// with `per_class`, the model classifies by samples. Empty takes a grid that fits a fixed
    /// amount of work, and of very many examples judges only an even share.
    std::vector<Parameters> grid{};
    /// Chooses for each class the set that best tells it from all the others.
    bool per_class = false;
    /// For series of symbols.
    DistanceTable table{};
    Progress progress{};
    Features features = Features::frames;
    /// The samples in a frame. Left out: a 32nd of the median example.
    std::optional<std::size_t> step{};
    /// The parameter sets to try on frames. Empty takes eight that suit the channels and levels.
    std::vector<Parameters> frame_grid{};
};

/// Searches the grid and picks thresholds, judging by `data` alone. The same data and options give
/// the same model on every device. Classes are sorted by label, numbers by their value.
POWERTRAIN_API Model train(const Context& context, const Dataset& data,
                           const TrainOptions& options = {});

/// The same with a recording's events as the examples, which may not overlap. Spotting is judged
/// against the real background, where `train` has to make up rest between the examples.
POWERTRAIN_API Model train_recording(const Context& context, const Recording& recording,
                                     const TrainOptions& options = {});

/// Every combination, less those whose reward and penalty have the ratio of an earlier one: they
/// rank all series alike.
POWERTRAIN_API std::vector<Parameters> make_grid(std::span<const std::int32_t> rewards,
                                                 std::span<const std::int32_t> penalties,
                                                 std::span<const std::int32_t> accepted);

/// The same for `size` values of each: rewards from 1, the others from 0.
POWERTRAIN_API std::vector<Parameters> make_grid(std::size_t size);

// The steps of train, for spreading a search over several devices. Give each the same options.
//
//     grid = search_grid(data, options)
//     train_with(context, data, fittest(grid, fitness(context, data, grid, options)), options)

/// `options.grid`, or the default for this data.
POWERTRAIN_API std::vector<Parameters> search_grid(const Dataset& data,
                                                   const TrainOptions& options = {});

/// u32 (sets, 1), or (sets, classes) with `per_class`; higher is fitter. A row depends on its own
/// set alone, so the results for slices of a grid can be joined. Divided by 2^31 a value is F1
/// times accuracy, or its class's F1, to six places; the margin of the decisions fills the rest.
POWERTRAIN_API HostArray fitness(const Context& context, const Dataset& data,
                                 std::span<const Parameters> sets,
                                 const TrainOptions& options = {});

/// For each column of `fitness`, the first set that has its highest value.
POWERTRAIN_API std::vector<Parameters> fittest(std::span<const Parameters> sets,
                                               const HostView& fitness);

/// The model with these parameters for samples: one set, or one for each class.
POWERTRAIN_API Model train_with(const Context& context, const Dataset& data,
                                std::span<const Parameters> chosen,
                                const TrainOptions& options = {});

} // namespace powertrain::wlcss
