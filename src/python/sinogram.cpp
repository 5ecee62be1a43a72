#include "python/sinogram.hpp"

namespace powertrain::python {

void bind_sinogram(nb::module_& module) {
    expose(module, "build_shape", sino::build_shape);
    expose(module, "build_into", sino::build_into);
    expose(module, "stitch_shape", sino::stitch_shape);
    expose(module, "stitched_axis", sino::stitched_axis);
    expose(module, "stitch_into", sino::stitch_into);
    expose(module, "weight_into", sino::weight_into);
    expose(module, "normalize_into", sino::normalize_into);
    expose(module, "remove_stripes_into", sino::remove_stripes_into);
    expose(module, "filter_into", sino::filter_into);
    expose(module, "back_project_shape", sino::back_project_shape);
    expose(module, "back_project_into", sino::back_project_into);
    expose(module, "fbp_shape", sino::fbp_shape);
    expose(module, "fbp_into", sino::fbp_into);
    expose(module, "fourier_into", sino::fourier_into);
    expose(module, "project_shape", sino::project_shape);
    expose(module, "project_into", sino::project_into);
    expose(module, "iterative_shape", sino::iterative_shape);
    expose(module, "sirt_into", sino::sirt_into);
    expose(module, "cgls_into", sino::cgls_into);
    expose(module, "paganin_reach", sino::paganin_reach);
    expose(module, "paganin_shape", sino::paganin_shape);
    expose(module, "paganin_into", sino::paganin_into);
    expose(module, "unsharp_reach", sino::unsharp_reach);
    expose(module, "unsharp_into", sino::unsharp_into);
}

} // namespace powertrain::python
