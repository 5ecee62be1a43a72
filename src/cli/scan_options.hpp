#pragma once

#include <array>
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

void add_projection_options(Command command, io::ProjectionOptions& steps);

/// Any of these turns stripe removal on.
struct StripeArguments {
    bool wanted = false;
    sino::StripeOptions options{};
    std::vector<Option> given{};

    void declare(Command command);
    [[nodiscard]] std::optional<sino::StripeOptions> load() const;
};

/// Whether and how counts are corrected.
struct CorrectionArguments {
    bool correct = false;
    bool no_correct = false;
    bool no_repair = false;

    void declare(Command command, const std::string& meaning_of_correct);
    void apply(io::ScanOptions& scan) const;
};

/// "A:B"
std::array<double, 2> parse_number_pair(const std::string& text);
/// "X0:X1,Y0:Y1"
sino::Region parse_region(const std::string& text);

/// A line for the terminal, or "" without phase retrieval.
std::string optics_line(const std::optional<io::Optics>& optics);

inline constexpr const char* stack_outputs = ".npy, .h5, .tif, .zarr, or a folder for TIFFs";

/// A normalisation whose array is still a file.
struct NormalizeArguments {
    std::optional<sino::Normalization> kind{};
    std::filesystem::path array{};

    /// `name` is that of the option that gives the kind.
    Option declare(Command command, const std::string& name);
    [[nodiscard]] std::optional<sino::NormalizeOptions> load(const Context& context) const;
};

void add_reconstruct_commands(const Command& sino);

} // namespace powertrain::cli
