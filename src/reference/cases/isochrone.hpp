#pragma once

#include "reference/isochrone_scene.hpp"

namespace powertrain::reference {

/// Trial::input of the cases that smooth from lists.
struct IsochroneInput {
    IsochroneScene scene;
};

} // namespace powertrain::reference
