#include "runtime/tuning.hpp"

namespace powertrain::runtime {
namespace {

// {name, workload, {GPU default, others to try}, {CPU default, others to try}}
const TuningRow tuning_rows[] = {
    {"copy.group", "copy", {256}, {64}},
#include "runtime/tuning_rows/isochrone.inc"
#include "runtime/tuning_rows/raster.inc"
#include "runtime/tuning_rows/resize.inc"
#include "runtime/tuning_rows/sinogram.inc"
#include "runtime/tuning_rows/wlcss.inc"
};

} // namespace

std::span<const TuningRow> tuning_table() {
    return tuning_rows;
}

} // namespace powertrain::runtime
