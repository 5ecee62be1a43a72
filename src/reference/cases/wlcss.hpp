#pragma once

#include <memory>
#include <vector>

#include <powertrain/wlcss/score.hpp>

#include "reference/cases/case.hpp"

namespace powertrain::reference {

/// Trial::input of the scoring cases is a shared pointer to a constant one of these.
struct ScoreInput {
    wlcss::IntegerSeries templates;
    wlcss::IntegerSeries streams;
    std::vector<wlcss::Parameters> sets;
    wlcss::ScoreOptions options{};
    bool trace = false;

    [[nodiscard]] double cells() const;
    /// By the scalar reference.
    [[nodiscard]] HostArray expected() const;
};

/// Training's and spotting's, which wlcss_cases includes.
std::vector<Case> gesture_cases();

} // namespace powertrain::reference
