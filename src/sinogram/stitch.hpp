#pragma once

#include <powertrain/sinogram/build.hpp>

// stitch_into in two parts, so that a job on many slabs warns once.
namespace powertrain::sino {

/// Says where nabu's mode makes data up.
void warn_about_stitch(const Context& context, const Shape& sinograms,
                       const StitchOptions& options);

void stitch_quietly(const Context& context, const Reader& sinograms, const Writer& out,
                    const StitchOptions& options);

} // namespace powertrain::sino
