#pragma once

// The imaging family: resize, downsample, pyramid and transform.

#include <powertrain/masked_raster.hpp>
#include <powertrain/raster.hpp>
#include <powertrain/resize.hpp>
