#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "io/stack_formats.hpp"
#include "pipeline/sinogram/projection_steps.hpp"
#include "pipeline/sinogram/slabs.hpp"

namespace powertrain::io {

/// Work on the sinograms of one slab after another.
struct SlabJob {
    Slab slices{};
    /// Without the inputs, and what makes sinograms of them.
    CostOfSlab cost{};
    /// Both get the slabs in order. `launch` may overwrite the sinograms (Z, A, N).
    std::function<std::vector<Writer>(const Slab& slab)> outputs{};
    std::function<void(const Slab& slab, const Array& sinograms, std::span<const Array> outputs)>
        launch{};
};

struct FeedOptions {
    ScanOptions scan{};
    ScanUse use{};
    ProjectionOptions projections{};
    IndexRange rows{};
    std::size_t memory = 0;
    Progress progress{};
    /// Scratch files go beside this path, or without one into the temporary folder.
    std::filesystem::path scratch_near{};
};

/// Takes a scan from its file to sinograms on the device. Slices are binned ones.
class SinogramFeed {
public:
    /// Checks all that it can without reading a pixel.
    SinogramFeed(Context context, const std::filesystem::path& input, const FeedOptions& options);

    [[nodiscard]] const Context& context() const noexcept { return context_; }
    [[nodiscard]] ScanSource& source() noexcept { return source_; }
    [[nodiscard]] const ScanSource& source() const noexcept { return source_; }
    [[nodiscard]] const ProjectionSteps& steps() const noexcept { return steps_; }
    /// Those of the options' rows.
    [[nodiscard]] const Slab& slices() const noexcept { return slices_; }

    /// What an output of those slices says of itself.
    [[nodiscard]] StackTags tags(const char* axes) const;

    /// What is going to be read.
    struct Needs {
        /// Of the job on slices(); empty if there is none.
        CostOfSlab cost{};
        /// For probe(), and for stream() on its own.
        std::vector<std::size_t> probe_rows{};
        std::vector<std::size_t> lone_slices{};
    };

    /// Comes before the rest. It decodes once what would otherwise be decoded again and again.
    void prepare(const Needs& needs);
    /// Filters the projections of slices(), if the steps do that.
    void filter_slices();

    /// The corrected sinogram (1, A, N) of a detector row, without the other steps.
    [[nodiscard]] Array probe(std::size_t row);

    /// Reads, computes and writes at once. Returns how many slabs it took.
    std::size_t stream(const SlabJob& job, bool is_main);

    /// One warning with the counts: for the rows of slices(), or for all that were read.
    void warn_of_repairs(bool everywhere) const;

private:
    /// Attenuation (A, Z, N) in scratch files.
    struct Filtered {
        Slab slices;
        Reader radios;
    };

    [[nodiscard]] Writer repairs_of(const Slab& rows);
    [[nodiscard]] CostOfSlab with_inputs(const CostOfSlab& cost, bool filtered) const;
    std::size_t run_pass(const SlabJob& job, const Filtered* from, const Progress& progress);
    [[nodiscard]] Filtered filter(const Slab& slices, bool is_main);

    Context context_;
    ScanSource source_;
    ProjectionSteps steps_;
    Slab slices_;
    std::size_t memory_;
    std::filesystem::path scratch_near_;
    PassProgress progress_;
    std::optional<Filtered> filtered_;
    /// For each detector row. Slabs may share a row, so their writers take turns.
    HostArray repairs_;
    std::mutex repairs_mutex_;
};

} // namespace powertrain::io
