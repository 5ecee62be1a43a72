#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include <powertrain/progress.hpp>
#include <powertrain/streams.hpp>

#include "pipeline/sinogram/scan_source.hpp"

namespace powertrain::io {

/// Frames (A, Z, N) that one pass of a job writes to disk and the next reads. The files lie beside
/// `near`, and go away with the last Reader or Writer.
class ScratchStack {
public:
    ScratchStack(const std::filesystem::path& near, const ArrayLayout& layout);

    [[nodiscard]] Writer writer() const;
    /// Once all is written.
    [[nodiscard]] Reader reader() const;

private:
    struct Files;
    std::shared_ptr<Files> files_;
};

/// The same frames, with these rows decoded once into scratch files. Otherwise each slab would
/// decode whole frames again, and the time would grow with the square of the scan.
/// `progress` counts frames.
Reader unpacked(const Reader& frames, std::vector<Slab> rows, const std::filesystem::path& near,
                std::size_t memory, const Progress& progress);

} // namespace powertrain::io
