#include "imaging/resize_tables.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

#include "imaging/resize_geometry.hpp"
#include "runtime/cached_array.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::imaging {
namespace {

using Word = std::uint32_t;

/// `Source` in resize_finish.cl.
struct TableHeader {
    std::int64_t offset;
    Word row_step;
    /// Loads may run on past the end of these rows and stay within the picture.
    Word safe_rows;
    float divisor;
    float inverse_divisor;
    Word halves;
};

/// Keeps the entries aligned for the widest vector.
constexpr std::size_t header_words = 16;

/// One axis of a picture: `from` pixels become `to`, which start at `first` in the output.
struct ResizeAxis {
    std::size_t from;
    std::size_t to;
    std::size_t first;
    /// Table entries; those outside the picture are padding.
    std::size_t entries;
    bool horizontal;
    /// Taps from this index on are near the picture's end.
    std::size_t safe;
};

std::size_t safe_rows(const ResizeSource& source) {
    constexpr std::size_t longest_overrun = 32;
    // Rows that are all one row, with a step of zero, are all near the end.
    return source.row_step == 0
               ? 0
               : source.height -
                     std::min(source.height, ceil_div(longest_overrun, source.row_step));
}

/// A work-item reads the entries of all its pixels, also those past the edge.
std::size_t entries_for(std::size_t side) {
    return round_up(side, 16);
}

std::size_t entry_words(ResizeMethod method) {
    return has_wide_filter(method) ? 4 : 2;
}

/// Source pixels per output pixel, rounded twice as OpenCV does.
double opencv_step(const ResizeAxis& axis) {
    return 1 / (static_cast<double>(axis.to) / static_cast<double>(axis.from));
}

Word fixed_point_weight(float weight) {
    return static_cast<Word>(std::lrint(weight * 2048));
}

// As in resize_blend.cl.
constexpr Word has_second_tap = 1;
constexpr Word is_padding = 2;
constexpr Word near_the_end = 4;
constexpr Word flag_bits = 3;

/// The two words that resize.cl reads for one output index.
std::array<Word, 2> two_taps(ResizeMethod method, const ResizeAxis& axis, double step,
                             std::size_t index) {
    const auto last = static_cast<std::int64_t>(axis.from - 1);
    const auto encode = [&](std::int64_t tap, bool has_second) {
        const auto first = static_cast<Word>(std::clamp<std::int64_t>(tap, 0, last));
        return first << flag_bits | (has_second ? has_second_tap : 0) |
               (first + Word{has_second} >= axis.safe ? near_the_end : 0);
    };
    if (method == ResizeMethod::nearest) {
        return {encode(static_cast<std::int64_t>(static_cast<double>(index) * step), false), 0};
    }
    const double centre = static_cast<double>(index) + 0.5;
    const auto position = static_cast<float>(centre * step - 0.5);
    const auto tap = static_cast<std::int64_t>(std::floor(position));
    const bool inside = tap >= 0 && tap < last;
    float fraction = position - static_cast<float>(tap);
    if (method == ResizeMethod::linear) {
        return {encode(tap, inside), std::bit_cast<Word>(fraction)};
    }
    if (axis.horizontal && !inside) {
        fraction = 0;
    }
    return {encode(tap, inside), fixed_point_weight(1 - fraction) | fixed_point_weight(fraction)
                                                                        << 16U};
}

void write_two_taps(ResizeMethod method, const ResizeAxis& axis, Word* entries) {
    constexpr std::array<Word, 2> padding{is_padding, 0};
    const double step = method == ResizeMethod::linear
                            ? static_cast<double>(axis.from) / static_cast<double>(axis.to)
                            : opencv_step(axis);
    for (std::size_t entry = 0; entry < axis.entries; ++entry) {
        const bool inside = entry >= axis.first && entry < axis.first + axis.to;
        const auto words = inside ? two_taps(method, axis, step, entry - axis.first) : padding;
        std::copy(words.begin(), words.end(), entries + 2 * entry);
    }
}

/// Source pixels [begin, end).
struct TapRange {
    std::size_t begin;
    std::size_t end;
};

/// Box weights are whole numbers, which keeps the sums of integers exact and their ties true. They
/// are divided by a power of two so that sums of large floats stay finite.
struct BoxFilter {
    explicit BoxFilter(const ResizeAxis& axis)
        : box(axis.from / std::gcd(axis.from, axis.to)),
          pixel(axis.to / std::gcd(axis.from, axis.to)),
          unit(1 / static_cast<float>(std::bit_ceil(box))) {}

    [[nodiscard]] float total() const { return static_cast<float>(box) * unit; }

    TapRange append_weights(std::size_t index, std::vector<float>& weights) const {
        const TapRange taps{index * box / pixel, ceil_div((index + 1) * box, pixel)};
        for (std::size_t tap = taps.begin; tap < taps.end; ++tap) {
            const std::size_t overlap =
                std::min((index + 1) * box, (tap + 1) * pixel) - std::max(index * box, tap * pixel);
            weights.push_back(static_cast<float>(overlap) * unit);
        }
        return taps;
    }

    /// The lengths of an output and a source pixel in a common unit.
    std::size_t box;
    std::size_t pixel;
    float unit;
};

/// A triangle as wide as two output pixels (or two source pixels, if those are wider), cut at the
/// picture's edge and scaled to a sum of one.
struct TriangleFilter {
    explicit TriangleFilter(const ResizeAxis& axis)
        : from(static_cast<double>(axis.from)), step(from / static_cast<double>(axis.to)),
          radius(std::max(step, 1.0)) {}

    [[nodiscard]] static float total() { return 1; }

    TapRange append_weights(std::size_t index, std::vector<float>& weights) const {
        const double centre = (static_cast<double>(index) + 0.5) * step;
        const TapRange taps{static_cast<std::size_t>(std::max(centre - radius + 0.5, 0.0)),
                            static_cast<std::size_t>(std::min(centre + radius + 0.5, from))};
        const auto height = [&](std::size_t tap) {
            return std::max(0.0, radius - std::abs(static_cast<double>(tap) + 0.5 - centre));
        };
        double sum = 0;
        for (std::size_t tap = taps.begin; tap < taps.end; ++tap) {
            sum += height(tap);
        }
        for (std::size_t tap = taps.begin; tap < taps.end; ++tap) {
            weights.push_back(static_cast<float>(height(tap) / sum));
        }
        return taps;
    }

    double from;
    double step;
    double radius;
};

class TableBuilder {
public:
    TableBuilder(ResizeMethod method, std::size_t words) : method_(method), words_(words) {}

    /// Returns what the weights of one output index add up to.
    float write_axis(const ResizeAxis& axis, std::size_t position) {
        switch (method_) {
        case ResizeMethod::area: return write_spans(BoxFilter(axis), axis, position);
        case ResizeMethod::antialias: return write_spans(TriangleFilter(axis), axis, position);
        default: write_two_taps(method_, axis, &words_[position]); return 1;
        }
    }

    void write_header(const TableHeader& header, std::size_t position) {
        std::memcpy(&words_[position], &header, sizeof header);
    }

    [[nodiscard]] HostArray finish() const {
        HostArray table(DType::u32, {words_.size() + weights_.size()});
        const auto after = std::copy(words_.begin(), words_.end(), table.values<Word>().begin());
        std::transform(weights_.begin(), weights_.end(), after, std::bit_cast<Word, float>);
        return table;
    }

private:
    /// The `Span` entries of resize_filter.cl.
    template <class Filter>
    float write_spans(const Filter& filter, const ResizeAxis& axis, std::size_t position) {
        const std::size_t block = weights_.size();
        std::vector<float> weights;
        for (std::size_t entry = 0; entry < axis.entries; ++entry) {
            const std::size_t index = entry - axis.first;
            const std::size_t edge = entry < axis.first ? 0 : axis.from;
            const bool inside = entry >= axis.first && index < axis.to;
            weights.clear();
            const TapRange taps =
                inside ? filter.append_weights(index, weights) : TapRange{edge, edge};
            weights_.resize(std::max(weights_.size(), block + weights.size() * axis.to));
            for (std::size_t tap = 0; tap < weights.size(); ++tap) {
                weights_[block + tap * axis.to + index] = weights[tap];
            }
            Word* span = &words_[position + 4 * entry];
            span[0] = static_cast<Word>(taps.begin);
            span[1] = static_cast<Word>(taps.end);
            span[2] = static_cast<Word>(words_.size() + block + (inside ? index : 0));
            span[3] = static_cast<Word>(axis.to);
        }
        return filter.total();
    }

    ResizeMethod method_;
    std::vector<Word> words_;
    std::vector<float> weights_;
};

} // namespace

ResizeMethod method_of(const ResizeOptions& options) {
    switch (options.interpolation) {
    case Interpolation::nearest: return ResizeMethod::nearest;
    case Interpolation::area: return ResizeMethod::area;
    default: break;
    }
    if (options.antialias) {
        return ResizeMethod::antialias;
    }
    return options.rounding == ResizeRounding::opencv ? ResizeMethod::linear_opencv
                                                      : ResizeMethod::linear;
}

ResizeTables resize_tables(const Context& context, std::span<const ResizeSource> sources,
                           Size output, const ResizeOptions& options) {
    const ResizeMethod method = method_of(options);
    const std::size_t first_row = header_words + entries_for(output.width) * entry_words(method);
    const std::size_t picture_step = first_row + entries_for(output.height) * entry_words(method);

    const auto make = [&] {
        TableBuilder builder(method, sources.size() * picture_step);
        std::size_t start = 0;
        for (const ResizeSource& source : sources) {
            const Placement place = place_in(output, {source.width, source.height}, options);
            const Size inner = place.inner;
            const ResizeAxis across{source.width, inner.width,
                                    place.left,   entries_for(output.width),
                                    true,         source.width};
            const ResizeAxis down{source.height, inner.height,
                                  place.top,     entries_for(output.height),
                                  false,         safe_rows(source)};
            const float total_across = builder.write_axis(across, start + header_words);
            const float divisor = total_across * builder.write_axis(down, start + first_row);
            builder.write_header(
                {.offset = source.offset,
                 .row_step = static_cast<Word>(source.row_step),
                 .safe_rows = static_cast<Word>(down.safe),
                 .divisor = divisor,
                 .inverse_divisor = 1 / divisor,
                 .halves = place.source == Size{2 * inner.width, 2 * inner.height}},
                start);
            start += picture_step;
        }
        HostArray table = builder.finish();
        require(table.size() <= std::numeric_limits<Word>::max(),
                "resize: the batch's pictures are too long for one call; split it");
        return table;
    };
    runtime::TableKey key("resize.tables", method, output.width, output.height, options.size.width,
                          options.size.height, options.letterbox, options.upscale);
    return {runtime::cached_array(context, key.with_list(sources), make),
            static_cast<Word>(picture_step), static_cast<Word>(first_row)};
}

} // namespace powertrain::imaging
