#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <powertrain/progress.hpp>

#include "wlcss/model.hpp"

namespace powertrain::wlcss {

/// As in cl/wlcss/fitness.cl.
struct FitnessCounts {
    std::uint32_t sets;
    std::uint32_t series;
    std::uint32_t templates;
    std::uint32_t classes;
};

Kernel fitness_kernel(const Context& context, std::string_view name);

/// The most bytes that a batch's scores or similarities should take.
std::size_t batch_bytes(const Context& context);

/// Quantised series to set against a model's classes.
struct Examples {
    IntegerSeries series;
    /// For training: each one's class, and which of that class's templates it is, or -1.
    std::vector<std::int32_t> labels{};
    std::vector<std::int32_t> own_templates{};
};

/// Examples and a run of classes on the device, to be compared under any parameter sets.
class Comparison {
public:
    Comparison(const Context& context, const Model& model, const ClassRun& run,
               const Examples& examples);

    /// How many sets one call should take.
    [[nodiscard]] std::size_t batch() const noexcept { return batch_; }

    /// Fills i64 (sets, examples, the run's classes) as fitness.cl describes. `on_block` hears
    /// how many examples each enqueued block has.
    void similarities_into(std::span<const Parameters> sets, const Array& out,
                           const std::function<void(std::size_t)>& on_block = {}) const;

private:
    struct Block {
        std::size_t first;
        DeviceSeries series;
        Array about_series;
    };

    Context context_;
    ScoreOptions options_;
    DeviceSeries templates_;
    Array class_ends_;
    Array template_lengths_;
    std::vector<Block> blocks_;
    std::size_t batch_;
};

/// f64 (examples, classes), each class under its own parameters. Where a class's only template
/// is left out, minus infinity.
HostArray class_similarities(const Context& context, const Model& model, const Examples& examples,
                             const Progress& progress = {});

} // namespace powertrain::wlcss
