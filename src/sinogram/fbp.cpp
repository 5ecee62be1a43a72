#include <powertrain/sinogram/fbp.hpp>

#include "sinogram/back_project.hpp"
#include "sinogram/scratch.hpp"
#include "sinogram/stack.hpp"

namespace powertrain::sino {
namespace {

Geometry back_project_geometry(const Shape& sinograms, const BackProjectOptions& options) {
    return checked_geometry("sino back_project", sinograms,
                            {options.axis, options.angles, options.size, options.region, false});
}

std::size_t fbp_batch(const Context& context, const Geometry& geometry) {
    return slices_per_batch(context, geometry.widened(),
                            geometry.frame.width() * geometry.frame.height());
}

} // namespace

Shape back_project_shape(const Shape& sinograms, const BackProjectOptions& options) {
    return back_project_geometry(sinograms, options).slices_shape(sinograms);
}

Array back_project(const Context& context, const Reader& sinograms,
                   const BackProjectOptions& options) {
    Array out = context.empty(DType::f32, back_project_shape(sinograms.shape(), options));
    back_project_into(context, sinograms, out, options);
    return out;
}

void back_project_into(const Context& context, const Reader& sinograms, const Writer& out,
                       const BackProjectOptions& options) {
    const Geometry geometry = back_project_geometry(sinograms.shape(), options);
    require_step("sino back_project", sinograms, out, geometry.slices_shape(sinograms.shape()),
                 InPlace::refused);
    stream_slices(context, sinograms, out, slices_per_item(context),
                  [&](const Array& in, const Array& target) {
                      back_project_stack(context, geometry.detector, geometry.frame, in, target);
                  });
}

Shape fbp_shape(const Shape& sinograms, const FbpOptions& options) {
    return geometry_of("sino fbp", sinograms, options).slices_shape(sinograms);
}

std::size_t fbp_scratch(const Context& context, const Shape& sinograms, const FbpOptions& options) {
    const Geometry geometry = geometry_of("sino fbp", sinograms, options);
    const std::size_t slices = sinogram_extents("sino fbp", sinograms).slices;
    return (geometry.halftomo ? 2 : 1) * std::min(slices, fbp_batch(context, geometry)) *
           geometry.detector.count * geometry.widened().columns * sizeof(float);
}

Array fbp(const Context& context, const Reader& sinograms, const FbpOptions& options) {
    Array out = context.empty(DType::f32, fbp_shape(sinograms.shape(), options));
    fbp_into(context, sinograms, out, options);
    return out;
}

void fbp_into(const Context& context, const Reader& sinograms, const Writer& out,
              const FbpOptions& options) {
    const Geometry geometry = geometry_of("sino fbp", sinograms.shape(), options);
    require_step("sino fbp", sinograms, out, geometry.slices_shape(sinograms.shape()),
                 InPlace::refused);
    const auto reconstruct = [&](const Array& in, const Array& target) {
        const Array filtered =
            filter(context, widened_rows(context, geometry, in), {options.filter});
        back_project_stack(context, geometry.widened(), geometry.frame, filtered, target);
    };
    stream_slices(context, sinograms, out, slices_per_item(context),
                  [&](const Array& in, const Array& target) {
                      in_batches(in, target, fbp_batch(context, geometry), reconstruct);
                  });
}

} // namespace powertrain::sino
