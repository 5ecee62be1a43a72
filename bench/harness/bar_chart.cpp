#include "harness/bar_chart.hpp"

#include <algorithm>
#include <cmath>

#include "support/escape.hpp"
#include "support/text.hpp"

namespace powertrain::bench {
namespace {

constexpr double plot_left = 290;
constexpr double plot_width = 370;
constexpr double plot_top = 52;
constexpr double row_height = 20;
constexpr double chart_width = 860;

std::string svg_text(double x, double y, std::string_view attributes, std::string_view text) {
    return concat("<text x='", fixed(x, 1), "' y='", y, "' ", attributes, '>', escape_markup(text),
                  "</text>\n");
}

std::string svg_box(double x, double y, double width, double height, std::string_view colour) {
    return concat("<rect x='", fixed(x, 1), "' y='", y, "' width='", fixed(width, 1), "' height='",
                  height, "' fill='", colour, "'/>\n");
}

/// SVG does not wrap text, so a title ends at the last word that fits.
std::string fitted(const std::string& title) {
    constexpr std::size_t most = 90;
    return title.size() <= most ? title : title.substr(0, title.rfind(' ', most)) + " ...";
}

} // namespace

std::string bar_chart(const std::string& title, const std::vector<ChartBar>& bars) {
    if (bars.empty()) {
        return "";
    }
    const auto power_of = [](double ratio) {
        return std::log10(ratio > 1e-9 ? std::min(ratio, 1e9) : 1e-9);
    };
    double lowest = power_of(0.8);
    double highest = power_of(2);
    for (const ChartBar& bar : bars) {
        lowest = std::min(lowest, power_of(bar.ratio));
        highest = std::max(highest, power_of(bar.ratio));
    }
    const auto position = [&](double ratio) {
        return plot_left + plot_width * (power_of(ratio) - lowest) / (highest - lowest);
    };
    const double plot_height = row_height * static_cast<double>(bars.size());
    const double height = plot_top + plot_height + 10;
    std::string svg = concat("<svg xmlns='http://www.w3.org/2000/svg' role='img' width='",
                             chart_width, "' viewBox='0 0 ", chart_width, ' ', height,
                             "' font-family='sans-serif' font-size='12'>\n",
                             svg_box(0, 0, chart_width, height, "#fff"),
                             svg_text(10, 22, "font-size='14' font-weight='bold'", fitted(title)));
    const bool wide = highest - lowest > 1.5;
    for (const double tick : wide ? std::vector{0.01, 0.1, 1.0, 10.0, 1e2, 1e3, 1e4}
                                  : std::vector{0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0}) {
        if (power_of(tick) >= lowest && power_of(tick) <= highest) {
            svg += svg_box(position(tick), plot_top - 4, 1, plot_height + 4,
                           tick == 1 ? "#333" : "#ddd");
            svg += svg_text(position(tick), plot_top - 9, "text-anchor='middle' fill='#555'",
                            concat(tick, 'x'));
        }
    }
    double top = plot_top;
    for (const ChartBar& bar : bars) {
        const double left = position(std::min(bar.ratio, 1.0));
        const double right = position(std::max(bar.ratio, 1.0));
        svg += svg_text(plot_left - 10, top + 13, "text-anchor='end'", bar.label);
        svg += svg_box(left, top + 2, std::max(right - left, 1.0), row_height - 6,
                       bar.ratio >= 1 ? "#2b6cb0" : "#c53030");
        svg += svg_text(right + 6, top + 13, "", bar.text);
        top += row_height;
    }
    return svg + "</svg>\n";
}

} // namespace powertrain::bench
