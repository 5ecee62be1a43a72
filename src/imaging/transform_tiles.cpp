#include "imaging/transform_tiles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "runtime/builtin_kernel.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::imaging {
namespace {

/// A GPU serves so many work-items at once from as many banks of local memory, a word from each.
constexpr std::size_t banks = 32;
/// The most words that a row of the box is padded by.
constexpr std::size_t most_padding = 7;

std::size_t longest_box_side(Size tile, std::size_t run) {
    return static_cast<std::size_t>(std::hypot(tile.width + run - 2, tile.height - 1)) + 3;
}

/// The tuned tile, or the largest below it whose box has room at any angle.
Size fitting_tile(const Context& context, std::size_t pixel_bytes, std::size_t run) {
    const std::size_t room = std::min(runtime::tuned(context, "transform.box_bytes"),
                                      runtime::usable_local_memory(context.device()));
    Size tile{runtime::tuned(context, "transform.tile_x"),
              runtime::tuned(context, "transform.tile_y")};
    const auto bytes = [&] {
        const std::size_t side = longest_box_side(tile, run);
        return side * (round_up(side * pixel_bytes, 16) + 4 * most_padding);
    };
    while (bytes() > room && tile.width > 16) {
        (tile.width > tile.height ? tile.width : tile.height) /= 2;
    }
    return tile;
}

/// The word in a row, and the row, that each of the work-items reads.
using GroupTaps = std::array<std::array<std::size_t, 2>, banks>;

GroupTaps taps_from(const SourceMap& start, const TransformTiles& tiles, std::size_t pixel_bytes) {
    GroupTaps taps;
    for (std::size_t item = 0, x = 0, y = 0; item < banks; ++item) {
        const SourceMap at =
            start.from(static_cast<std::int64_t>(x * tiles.run), static_cast<std::int64_t>(y));
        taps[item] = {static_cast<std::size_t>(at.u >> 32U) * pixel_bytes / 4,
                      static_cast<std::size_t>(at.v >> 32U)};
        if (++x == tiles.group.x) {
            x = 0;
            ++y;
        }
    }
    return taps;
}

/// The most words that one bank must serve. Neighbours that read the same word share a turn.
std::size_t turns_for(const GroupTaps& taps, std::size_t pitch) {
    std::array<std::size_t, banks> latest{};
    std::array<std::uint8_t, banks> words{};
    for (const auto [column, row] : taps) {
        const std::size_t word = row * pitch + column;
        words[word % banks] += std::exchange(latest[word % banks], word) != word ? 1 : 0;
    }
    return *std::max_element(words.begin(), words.end());
}

struct Pitch {
    std::size_t words;
    /// How many turns the banks take, on average, to give each work-item a tap.
    double turns;
};

/// At any one pitch some angles send most taps to a few banks, which serve them one by one.
Pitch quickest_pitch(const TransformTiles& tiles, const SourceMap& map, std::size_t pixel_bytes) {
    constexpr std::int64_t trials = 4;
    constexpr std::int64_t percent = SourceMap::one / 100;
    const std::size_t least = 4 * ceil_div(tiles.box.width * pixel_bytes, 16);
    std::array<double, most_padding + 1> turns{};
    for (std::size_t padding = 0; padding < turns.size(); ++padding) {
        // Filling the box meets the same banks, a tenth as often.
        turns[padding] = 0.1 * static_cast<double>(std::gcd(padding, 4));
    }
    for (std::int64_t trial = 0; trial < trials; ++trial) {
        // Spread over a word and a row, and far enough in that no position is negative.
        const SourceMap start{(100'000 + 127 * trial) * percent, (100'010 + 39 * trial) * percent,
                              map.cos, map.sin};
        const GroupTaps taps = taps_from(start, tiles, pixel_bytes);
        for (std::size_t padding = 0; padding < turns.size(); ++padding) {
            turns[padding] += static_cast<double>(turns_for(taps, least + padding)) / trials;
        }
    }
    const auto* const fewest = std::min_element(turns.begin(), turns.end());
    return {least + static_cast<std::size_t>(fewest - turns.begin()), *fewest};
}

} // namespace

TransformTiles::TransformTiles(const Context& context, const SourceMap& map,
                               std::size_t pixel_bytes)
    : lanes(runtime::tuned(context, "transform.lanes")),
      run(lanes > 1 ? 1 : 4 / std::gcd(pixel_bytes, std::size_t{4})),
      tile(fitting_tile(context, pixel_bytes, run)),
      group(std::min(runtime::tuned(context, "transform.group_x"), tile.width / run),
            runtime::tuned(context, "transform.group_y")),
      quads(ceil_div(longest_box_side(tile, run) * pixel_bytes, 16)) {
    const Size covered{tile.width + run - 1, tile.height};
    const SourceMap steps{.cos = map.cos, .sin = map.sin};
    box_offset = steps.from(1 - static_cast<std::int64_t>(run), 0).least(covered);
    const auto span = steps.span(covered);
    box = {static_cast<std::size_t>(span[0] >> 32U) + 3,
           static_cast<std::size_t>(span[1] >> 32U) + 3};
    if (lanes > 1) {
        // Taps are read as whole words, which may end past the last pixel.
        pitch = 4 * (ceil_div(box.width * pixel_bytes, 16) + 1);
        return;
    }
    Pitch best = quickest_pitch(*this, steps, pixel_bytes);
    // Near a quarter turn no pitch helps. Two half rows do, at the price of shorter stores.
    if (best.turns > 2.8 && group.x >= banks) {
        group = {group.x / 2, group.y * 2};
        best = quickest_pitch(*this, steps, pixel_bytes);
    }
    pitch = best.words;
}

} // namespace powertrain::imaging
