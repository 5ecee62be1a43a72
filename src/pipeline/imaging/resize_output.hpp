#pragma once

#include <filesystem>

#include "pipeline/imaging/resize_source.hpp"

// How a resize job's result becomes a file.
namespace powertrain::io {

struct ResizeOutput {
    /// For the operation, whose result goes to `writer_for`.
    ResizeOptions options{};
    /// The file's.
    DType dtype = DType::f32;
    /// What stands in the file where the result has no data, if the operation cannot write that.
    std::optional<double> fill{};
    CreateOptions create{.role = Role::image};
};

/// For an array of any shape.
ResizeOutput tensor_output(const ResizeInput& input);

/// For one picture in a file of this format.
ResizeOutput picture_output(const PictureSource& source, const ResizeInput& input,
                            const Format& format);

/// Where the operation writes, so that `out` and any mask get what they should.
Writer writer_for(const ResizeOutput& output, const Writer& out,
                  const std::optional<Writer>& mask = {});

} // namespace powertrain::io
