#include "pipeline/wlcss/spot_plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "support/escape.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

constexpr std::size_t most_bins = 4096;
constexpr double plot_left = 70;
constexpr double plot_width = 1300;
constexpr double panel_height = 200;
constexpr double signal_top = 64;
constexpr double trace_top = signal_top + panel_height + 28;
constexpr double axis_top = trace_top + panel_height;
constexpr double letter_width = 7;

const char* class_colour(std::size_t gesture) {
    constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                 "#56b4e9", "#7a3ea1", "#8c564b", "#8a9a00", "#d62728",
                                 "#17a5a5", "#1b2a7a", "#e0409a", "#2d5f1e", "#a07400",
                                 "#9a8cf0", "#7d1230", "#5cc23a", "#556b7d", "#f08a6c"};
    return colours[gesture % colours.size()];
}

std::string at(double x, double y) {
    return concat(" x=\"", fixed(x, 1), "\" y=\"", fixed(y, 1), '"');
}

std::string caption(double x, double y, std::string_view words, const char* anchor = "start",
                    const char* colour = "#222") {
    return concat("<text", at(x, y), " text-anchor=\"", anchor, "\" fill=\"", colour, "\">",
                  escape_markup(words), "</text>\n");
}

std::string box(double x, double y, double width, double height, std::string_view style) {
    return concat("<rect", at(x, y), " width=\"", fixed(width, 1), "\" height=\"", fixed(height, 1),
                  "\" ", style, "/>\n");
}

/// Round values between two others, about `count` of them, with their text.
std::vector<std::pair<double, std::string>> ticks(double low, double high, double count) {
    const double rough = (high - low) / count;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
    const int decimals = static_cast<int>(std::clamp(-std::floor(std::log10(step)), 0.0, 12.0));
    std::vector<std::pair<double, std::string>> found;
    for (int index = 0; index <= count; ++index) {
        if (const double value = (std::ceil(low / step) + index) * step; value <= high) {
            found.emplace_back(value, fixed(value, decimals));
        }
    }
    return found;
}

struct Panel {
    double top;
    double low;
    double high;
    double samples;

    [[nodiscard]] double x(double sample) const {
        return plot_left + plot_width * sample / samples;
    }
    [[nodiscard]] double y(double value) const {
        return top + panel_height * std::clamp((high - value) / (high - low), 0.0, 1.0);
    }

    [[nodiscard]] std::string frame(std::string_view name) const {
        std::string svg =
            box(plot_left, top, plot_width, panel_height, R"(fill="none" stroke="#999")");
        for (const auto& [value, words] : ticks(low, high, 6)) {
            svg += caption(plot_left - 6, y(value) + 4, words, "end");
        }
        return svg + concat("<g transform=\"rotate(-90)\">",
                            caption(-top - panel_height / 2, 16, name, "middle"), "</g>\n");
    }

    /// Each bin's highest value, and with `both` its lowest too.
    [[nodiscard]] std::string curve(const Envelope& envelope, const char* colour, bool both) const {
        std::string points;
        for (std::size_t index = 0; index < envelope.bins().size(); ++index) {
            const auto [least, most] = envelope.bins()[index];
            const std::string across =
                fixed(x(static_cast<double>(index * envelope.bin_width())), 1);
            points += concat(across, ',', fixed(y(most), 1), ' ');
            points += both && least != most ? concat(across, ',', fixed(y(least), 1), ' ') : "";
        }
        return concat(R"(<polyline fill="none" stroke-linejoin="round" stroke=")", colour,
                      "\" points=\"", points, "\"/>\n");
    }
};

/// A panel that spans all the curves.
Panel panel_for(double top, const std::vector<Envelope>& curves) {
    double low = std::numeric_limits<double>::max();
    double high = -low;
    for (const Envelope& curve : curves) {
        for (const Envelope::Bin& bin : curve.bins()) {
            low = std::min(low, bin.low);
            high = std::max(high, bin.high);
        }
    }
    const auto samples = static_cast<double>(std::max<std::uint64_t>(curves.front().count(), 1));
    if (!std::isnormal(high - low)) {
        return {top, std::clamp(low, -1e9, 1e9) - 1, std::clamp(low, -1e9, 1e9) + 1, samples};
    }
    const double margin = (high - low) / 25;
    return {top, low - margin, high + margin, samples};
}

std::string hit_bands(const wlcss::Model& model, const std::vector<wlcss::Hit>& hits,
                      const Panel& panel) {
    std::string svg;
    double bands_end = 0;
    // A label that has no room beside the one before goes a line higher.
    std::array<double, 2> labels_end{};
    for (const wlcss::Hit& hit : hits) {
        const double left = panel.x(static_cast<double>(hit.start));
        const double right = panel.x(static_cast<double>(hit.end + 1));
        // Of hits within one pixel, the first stands for all.
        if (right <= bands_end) {
            continue;
        }
        bands_end = std::max(right, left + 1);
        const char* colour = class_colour(hit.gesture);
        svg += box(left, signal_top, bands_end - left, axis_top - signal_top,
                   concat("fill=\"", colour, R"(" fill-opacity="0.17")"));
        const std::string& label = model.classes[hit.gesture].label;
        const double half = letter_width * static_cast<double>(label.size()) / 2;
        const double middle = (left + right) / 2;
        if (const std::size_t line = middle - half > labels_end[0] ? 0 : 1;
            middle - half > labels_end[line] && 2 * half < 6 * (right - left)) {
            svg += caption(middle, signal_top - (line == 0 ? 6 : 20), label, "middle", colour);
            labels_end[line] = middle + half + 2;
        }
    }
    return svg;
}

/// Moves `y` to its last line.
std::string legend(const wlcss::Model& model, double& y) {
    std::string svg;
    double x = plot_left;
    for (std::size_t gesture = 0; gesture < model.classes.size(); ++gesture) {
        const std::string& label = model.classes[gesture].label;
        const double width = 36 + letter_width * static_cast<double>(label.size());
        if (x > plot_left && x + width > plot_left + plot_width) {
            x = plot_left;
            y += 18;
        }
        svg += box(x, y - 10, 12, 12, concat("fill=\"", class_colour(gesture), '"'));
        svg += caption(x + 17, y, label);
        x += width;
    }
    return svg;
}

} // namespace

void Envelope::add(double value) {
    ++count_;
    last_ = value;
    if (room_in_bin_ > 0) {
        --room_in_bin_;
        bins_.back() = {std::min(bins_.back().low, value), std::max(bins_.back().high, value)};
        return;
    }
    if (bins_.size() == most_bins) {
        for (std::size_t index = 0; index < most_bins / 2; ++index) {
            bins_[index] = {std::min(bins_[2 * index].low, bins_[2 * index + 1].low),
                            std::max(bins_[2 * index].high, bins_[2 * index + 1].high)};
        }
        bins_.resize(most_bins / 2);
        bin_width_ *= 2;
    }
    bins_.push_back({value, value});
    room_in_bin_ = bin_width_ - 1;
}

void Envelope::hold_until(std::uint64_t count) {
    while (count_ < count) {
        add(last_);
        const std::uint64_t more = std::min(room_in_bin_, count - count_);
        room_in_bin_ -= more;
        count_ += more;
    }
}

void SpotPlot::skip_to(std::uint64_t sample) {
    for (std::vector<Envelope>* curves : {&signals_, &traces_}) {
        for (Envelope& curve : *curves) {
            curve.hold_until(sample);
        }
    }
}

void SpotPlot::add_samples(std::span<const double> values) {
    for (std::size_t index = 0; index < values.size(); ++index) {
        signals_[index % signals_.size()].add(values[index]);
    }
}

void SpotPlot::add_traces(const HostView& traces) {
    std::size_t row = 0;
    for (std::size_t index = 0; index < traces_.size(); ++index) {
        const wlcss::Gesture& gesture = model_.classes[index];
        std::vector<double> best(traces.extent(1), std::numeric_limits<double>::lowest());
        for (std::size_t pattern = 0; pattern < gesture.templates.size(); ++pattern, ++row) {
            const double scale =
                1 / (static_cast<double>(gesture.templates.length(pattern)) *
                     (model_.frames ? model_.frames->parameters : gesture.parameters).reward);
            const std::span<const std::int32_t> trace =
                traces.select(0, row).values<std::int32_t>();
            for (std::size_t sample = 0; sample < best.size(); ++sample) {
                best[sample] = std::max(best[sample], trace[sample] * scale);
            }
        }
        for (const double value : best) {
            traces_[index].add(value);
            traces_[index].hold_until(traces_[index].count() +
                                      (model_.frames ? model_.frames->step - 1 : 0));
        }
    }
}

std::string SpotPlot::svg(const std::string& title) const {
    const Panel signal = panel_for(signal_top, signals_);
    Panel trace = panel_for(trace_top, traces_);
    // Peaks matter, not how deep a trace falls between them.
    trace.low = std::max(trace.low, std::min(trace.high - 1, -0.5));
    trace.high = 1.04;

    std::string body = caption(
        plot_left, 22,
        concat(title, ": ", hits_.size(), " hits in ", signals_.front().count(), " samples"));
    body += hit_bands(model_, hits_, signal);
    constexpr std::array greys{"#222", "#777", "#aaa"};
    for (std::size_t channel = 0; channel < signals_.size(); ++channel) {
        body += signal.curve(signals_[channel], greys[channel % greys.size()], true);
    }
    for (std::size_t gesture = 0; gesture < traces_.size(); ++gesture) {
        body += trace.curve(traces_[gesture], class_colour(gesture), false);
    }
    body += signal.frame("signal") + trace.frame("best trace of each class");
    for (const auto& [sample, words] : ticks(0, signal.samples, 12)) {
        body += caption(signal.x(sample), axis_top + 16, words, "middle");
    }
    body += caption(plot_left + plot_width / 2, axis_top + 34, "sample", "middle");
    double bottom = axis_top + 56;
    body += legend(model_, bottom);

    const double width = plot_left + plot_width + 30;
    const double height = bottom + 16;
    return concat(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 )", width, ' ', height,
                  R"(" font-family="sans-serif" font-size="12">)", '\n',
                  box(0, 0, width, height, R"(fill="white")"), body, "</svg>\n");
}

} // namespace powertrain::io
