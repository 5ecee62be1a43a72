#pragma once

#include <memory>

#include "reference/cases/case.hpp"
#include "reference/isochrone_scene.hpp"
#include "reference/travel.hpp"

namespace powertrain::reference {

/// Trial::input of the cases that smooth from lists.
struct IsochroneInput {
    IsochroneScene scene;
};

/// Trial::input of the timed searches is a shared_ptr to this.
struct AccessInput {
    std::shared_ptr<const ScalarTravel> travel;
    std::uint32_t limit;
    /// The origins' nodes, and each node's value.
    std::vector<std::uint32_t> origins{};
    std::vector<double> values{};

    float sum_from(std::size_t origin, ScalarTravel::Scratch& scratch) const;
};

Case access_case();

} // namespace powertrain::reference
