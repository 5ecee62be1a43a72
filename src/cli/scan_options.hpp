#pragma once

#include <filesystem>
#include <optional>

#include <powertrain/io/sinogram.hpp>

#include "cli/command.hpp"

// The options that the `sino` commands share.
namespace powertrain::cli {

/// How to read the pixels: the order of the axes, and the correction.
void add_frame_options(Command command, io::ScanOptions& scan);
void add_angle_options(Command command, io::ScanOptions& scan);
void add_slices_option(Command command, io::IndexRange& slices);
Option add_stitch_option(Command command, sino::Stitch& stitch);

/// A normalisation whose array is still a file.
struct NormalizeArguments {
    std::optional<sino::Normalization> kind{};
    std::filesystem::path array{};

    /// `name` is that of the option that gives the kind.
    Option declare(Command command, const std::string& name);
    [[nodiscard]] std::optional<sino::NormalizeOptions> load(const Context& context) const;
};

void add_reconstruct_commands(Command sino);

} // namespace powertrain::cli
