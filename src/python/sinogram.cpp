#include "python/sinogram.hpp"

namespace powertrain::python {

void bind_sinogram(nb::module_& module) {
    expose(module, "build_shape", sino::build_shape);
    expose(module, "build", sino::build);
    expose(module, "build_into", sino::build_into);
    expose(module, "stitch_shape", sino::stitch_shape);
    expose(module, "stitched_axis", sino::stitched_axis);
    expose(module, "stitch", sino::stitch);
    expose(module, "stitch_into", sino::stitch_into);
    expose(module, "weight", sino::weight);
    expose(module, "weight_into", sino::weight_into);
    expose(module, "normalize", sino::normalize);
    expose(module, "normalize_into", sino::normalize_into);
    expose(module, "remove_stripes", sino::remove_stripes);
    expose(module, "remove_stripes_into", sino::remove_stripes_into);
    expose(module, "filter", sino::filter);
    expose(module, "filter_into", sino::filter_into);
    expose(module, "back_project_shape", sino::back_project_shape);
    expose(module, "back_project", sino::back_project);
    expose(module, "back_project_into", sino::back_project_into);
    expose(module, "fbp_shape", sino::fbp_shape);
    expose(module, "fbp", sino::fbp);
    expose(module, "fbp_into", sino::fbp_into);
}

} // namespace powertrain::python
