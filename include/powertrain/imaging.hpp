#pragma once

// The imaging family: resize, downsample, pyramid and transform.

#include <powertrain/raster.hpp>
#include <powertrain/resize.hpp>
