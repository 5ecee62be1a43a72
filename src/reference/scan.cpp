#include "reference/scan.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "support/arithmetic.hpp"

namespace powertrain::reference {
namespace {

using Line = std::vector<double>;

std::vector<Line> lines_of(const HostView& array) {
    const HostArray wide = HostArray::copy_of(array, DType::f64);
    const std::size_t width = array.extent(array.rank() - 1);
    std::vector<Line> lines;
    for (auto rest = wide.values<double>(); !rest.empty(); rest = rest.subspan(width)) {
        lines.emplace_back(rest.data(), rest.data() + width);
    }
    return lines;
}

/// The array whose element at each index is `value_at(index)`.
template <class Function> HostArray tabulated(const Shape& shape, const Function& value_at) {
    HostArray array(DType::f32, shape);
    const auto values = array.values<float>();
    for (std::size_t position = 0; position < values.size(); ++position) {
        values[position] = static_cast<float>(value_at(index_in(shape, position)));
    }
    return array;
}

/// Indices past an end stand for that end.
double clamped_at(const HostView& stack, std::size_t outer, std::size_t row, std::size_t column) {
    const Shape& shape = stack.shape();
    return stack
        .values<float>()[(std::min(outer, shape[0] - 1) * shape[1] + std::min(row, shape[1] - 1)) *
                             shape[2] +
                         std::min(column, shape[2] - 1)];
}

double median_in(Line values) {
    std::sort(values.begin(), values.end());
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

Line levels_of(const std::vector<Line>& frames) {
    Line levels;
    for (const Line& frame : frames) {
        levels.push_back(std::accumulate(frame.begin(), frame.end(), 0.0,
                                         [](double sum, double value) {
                                             return sum + (std::isfinite(value) ? value : 0);
                                         }) /
                         static_cast<double>(frame.size()));
    }
    return levels;
}

/// Linear between the known points, and constant beyond them.
double interpolated(const std::map<double, double>& known, double place) {
    const auto after = known.lower_bound(place);
    if (after == known.begin() || after == known.end() || after->first == place) {
        return (after == known.end() ? std::prev(after) : after)->second;
    }
    const auto before = std::prev(after);
    return std::lerp(before->second, after->second,
                     (place - before->first) / (after->first - before->first));
}

void fill_line(Line& line, double otherwise) {
    if (std::all_of(line.begin(), line.end(), [](double value) { return std::isfinite(value); })) {
        return;
    }
    std::map<double, double> known;
    for (std::size_t x = 0; x < line.size(); ++x) {
        std::isfinite(line[x]) ? void(known[static_cast<double>(x)] = line[x]) : void();
    }
    for (std::size_t x = 0; x < line.size(); ++x) {
        line[x] = known.empty() ? otherwise : interpolated(known, static_cast<double>(x));
    }
}

/// The mean of the frames [begin, end) that are near the median of all; empty if none is.
Line usual_mean(const std::vector<Line>& frames, std::size_t begin, std::size_t end, double span) {
    const Line levels = levels_of(frames);
    const auto is_usual = [&, median = median_in(levels)](double level) {
        return std::abs(level - median) <= 0.2 * span;
    };
    const bool any = std::any_of(levels.begin(), levels.end(), is_usual);
    Line sum(frames.front().size());
    double count = 0;
    for (std::size_t frame = begin; frame < end; ++frame) {
        if (!any || is_usual(levels[frame])) {
            std::transform(sum.begin(), sum.end(), frames[frame].begin(), sum.begin(), std::plus());
            ++count;
        }
    }
    std::for_each(sum.begin(), sum.end(), [&](double& value) { value /= count; });
    return count > 0 ? sum : Line();
}

/// For each column, F - D at the time of each run of flats; NaN where it is too weak.
std::vector<std::map<double, double>> beams_in_time(const std::vector<Line>& flats,
                                                    const Line& dark, double span,
                                                    const sino::CorrectOptions& options) {
    const std::vector<std::size_t>& numbers = options.flat_frames;
    std::vector<std::map<double, double>> beams(dark.size());
    for (std::size_t begin = 0, end = 1; begin < flats.size(); begin = end++) {
        while (end < flats.size() && (numbers.empty() || numbers[end] == numbers[end - 1] + 1)) {
            ++end;
        }
        const double time =
            numbers.empty() ? 0 : static_cast<double>(numbers[begin] + numbers[end - 1]) / 2;
        const Line flat = usual_mean(flats, begin, end, span);
        for (std::size_t x = 0; x < flat.size(); ++x) {
            Line near;
            for (std::size_t tap = x; tap < x + 9; ++tap) {
                const std::size_t column = std::clamp<std::size_t>(tap, 4, flat.size() + 3) - 4;
                near.push_back(flat[column] - dark[column]);
            }
            const double beam = flat[x] - dark[x];
            beams[x][time] =
                beam > std::max(0.0, median_in(near) / 10) ? options.flat_scale * beam : NAN;
        }
    }
    return beams;
}

void replace_blank_lines(std::vector<Line>& lines, const Line& levels, const Line& angles) {
    std::vector<std::size_t> order(lines.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](auto one, auto other) {
        return !angles.empty() && angles[one] < angles[other];
    });
    const double least = median_in(levels) / 20;
    if (least <= 0 || *std::min_element(levels.begin(), levels.end()) >= least) {
        return;
    }
    for (std::size_t x = 0; x < lines.front().size(); ++x) {
        Line column;
        for (const std::size_t angle : order) {
            column.push_back(levels[angle] < least ? NAN : lines[angle][x]);
        }
        fill_line(column, 1);
        for (std::size_t rank = 0; rank < order.size(); ++rank) {
            lines[order[rank]][x] = column[rank];
        }
    }
}

/// `tallies` counts the bad pixels of each column.
void replace_erratic_columns(std::vector<Line>& lines, const std::vector<std::size_t>& tallies) {
    const auto roughness = [&](std::size_t x) {
        double sum = 0;
        for (const Line& line : lines) {
            sum += std::abs(std::log(line[x] / std::sqrt(line[x - 1] * line[x + 1])));
        }
        return sum;
    };
    for (std::size_t x = 3; x + 3 < tallies.size(); ++x) {
        const std::size_t nearby = std::max({tallies[x - 3], tallies[x - 2], tallies[x - 1],
                                             tallies[x + 1], tallies[x + 2], tallies[x + 3]});
        if (tallies[x] >= nearby + std::max<std::size_t>(16, lines.size() / 20) &&
            roughness(x) > 4 * std::max(roughness(x - 2), roughness(x + 2))) {
            for (Line& line : lines) {
                line[x] = (line[x - 1] + line[x + 1]) / 2;
            }
        }
    }
}

} // namespace

HostArray sino_repair(const HostView& radios, const HostView& flats, const HostView& darks,
                      const sino::CorrectOptions& options) {
    const std::vector<Line> bright = lines_of(flats);
    const std::vector<Line> dim = lines_of(darks);
    const double span = median_in(levels_of(bright)) - median_in(levels_of(dim));
    const Line dark = usual_mean(dim, 0, dim.size(), span);
    const auto beams = beams_in_time(bright, dark, span, options);
    std::vector<Line> lines = lines_of(radios);
    for (Line& line : lines) {
        std::transform(line.begin(), line.end(), dark.begin(), line.begin(), std::minus());
    }
    const Line levels = levels_of(lines);
    std::vector<std::size_t> tallies(dark.size());
    for (std::size_t angle = 0; angle < lines.size(); ++angle) {
        const auto time =
            static_cast<double>(options.radio_frames.empty() ? 0 : options.radio_frames[angle]);
        for (std::size_t x = 0; x < dark.size(); ++x) {
            double& value = lines[angle][x];
            value = value > 0 ? value / interpolated(beams[x], time) : NAN;
            tallies[x] += std::isfinite(value) ? 0 : 1;
        }
        fill_line(lines[angle], 1);
    }
    replace_blank_lines(lines, levels, options.angles);
    replace_erratic_columns(lines, tallies);
    return tabulated(radios.shape(), [&](const Shape& index) {
        return -std::log(std::max(lines[index[0]][index[1]], 1e-6));
    });
}

HostArray sino_fill_gaps(const HostView& rows) {
    std::vector<Line> lines = lines_of(rows);
    std::for_each(lines.begin(), lines.end(), [](Line& line) { fill_line(line, 0); });
    return tabulated(rows.shape(), [&](const Shape& index) {
        return lines[index[0] * rows.extent(1) + index[1]][index[2]];
    });
}

HostArray sino_remove_zingers(const HostView& radios, double threshold) {
    return tabulated(radios.shape(), [&](const Shape& index) {
        Line near;
        for (std::size_t tap = 0; tap < 9; ++tap) {
            near.push_back(clamped_at(radios, index[0],
                                      std::max<std::size_t>(index[1] + tap / 3, 1) - 1,
                                      std::max<std::size_t>(index[2] + tap % 3, 1) - 1));
        }
        return near[4] - median_in(near) >= threshold ? median_in(near) : near[4];
    });
}

HostArray sino_bin(const HostView& radios, std::size_t size) {
    const Shape shape{radios.extent(0), radios.extent(1) / size, radios.extent(2) / size};
    return tabulated(shape, [&](const Shape& index) {
        double sum = 0;
        for (std::size_t tap = 0; tap < size * size; ++tap) {
            sum += clamped_at(radios, index[0], size * index[1] + tap / size,
                              size * index[2] + tap % size);
        }
        return sum / static_cast<double>(size * size);
    });
}

HostArray sino_finish(const HostView& slices, DType dtype, const sino::FinishOptions& options) {
    const sino::Circle circle = options.circle.value_or(sino::Circle{0, 0, INFINITY});
    const double highest = dtype == DType::u8 ? 255 : 65535;
    const auto value_at = [&](const Shape& index) {
        const double distance = std::hypot(static_cast<double>(index[2]) - circle.x,
                                           static_cast<double>(index[1]) - circle.y);
        const double value = distance > circle.radius
                                 ? 0
                                 : options.scale * clamped_at(slices, index[0], index[1], index[2]);
        const double level =
            highest * (value - options.range[0]) / (options.range[1] - options.range[0]);
        return dtype == DType::f32 ? value
                                   : (level > 0 ? std::min(std::floor(level + 0.5), highest) : 0);
    };
    return HostArray::copy_of(tabulated(slices.shape(), value_at), dtype);
}

HostArray sino_halve(const HostView& slices) {
    const Shape& shape = slices.shape();
    return tabulated({ceil_div(shape[0], 2), ceil_div(shape[1], 2), ceil_div(shape[2], 2)},
                     [&](const Shape& index) {
                         double sum = 0;
                         for (std::size_t tap = 0; tap < 8; ++tap) {
                             sum += clamped_at(slices, 2 * index[0] + tap / 4,
                                               2 * index[1] + tap / 2 % 2, 2 * index[2] + tap % 2);
                         }
                         return sum / 8;
                     });
}

} // namespace powertrain::reference
