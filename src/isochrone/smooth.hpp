#pragma once

namespace powertrain::isochrone {

void require_sigma(double sigma);

} // namespace powertrain::isochrone
