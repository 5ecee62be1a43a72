#pragma once

#include <string>
#include <vector>

namespace powertrain::bench {

struct ChartBar {
    std::string label;
    /// A ratio above 0. The bar starts at 1, and turns red when it goes left of that.
    double ratio;
    std::string text;
};

/// Horizontal bars on a logarithmic axis, as SVG. Empty if there are no bars.
std::string bar_chart(const std::string& title, const std::vector<ChartBar>& bars);

} // namespace powertrain::bench
