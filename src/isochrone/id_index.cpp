#include "isochrone/id_index.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include <powertrain/isochrone.hpp>

namespace powertrain::isochrone {
namespace {

constexpr std::uint32_t no_place = 0xffffffffU;
constexpr std::uint32_t zone_flag = 0x80000000U;
constexpr std::size_t hashed_words = 4;

std::uint32_t append_zone(std::vector<std::uint32_t>& zones, std::span<const IdCell> cells,
                          const PlaceCode& code) {
    const auto offset = static_cast<std::uint32_t>(zones.size());
    const auto [left, right] =
        std::minmax_element(cells.begin(), cells.end(), [&](const IdCell& a, const IdCell& b) {
            return code.column(a.cell) < code.column(b.cell);
        });
    zones.insert(zones.end(),
                 {static_cast<std::uint32_t>(cells.size()), code.row(cells.front().cell),
                  code.column(left->cell), code.row(cells.back().cell), code.column(right->cell)});
    for (const IdCell& entry : cells) {
        zones.push_back(code.place(entry.cell));
    }
    return zone_flag | offset;
}

/// Takes a free slot of the hash table for the id, and says where its place goes.
std::size_t claim_slot(std::vector<std::uint32_t>& table, std::uint64_t id) {
    const std::uint64_t last_slot = table.size() / hashed_words - 1;
    std::size_t slot = id * 0x9e3779b97f4a7c15U >> std::countl_zero(last_slot);
    while (table[slot * hashed_words + 2] != no_place) {
        slot = (slot + 1) & last_slot;
    }
    table[slot * hashed_words] = static_cast<std::uint32_t>(id);
    table[slot * hashed_words + 1] = static_cast<std::uint32_t>(id >> 32U);
    return slot * hashed_words + 2;
}

} // namespace

PlaceCode::PlaceCode(std::size_t width)
    : width_(static_cast<std::uint32_t>(width)), column_bits_(std::bit_width(width_)) {}

IdIndex index_ids(const Context& context, std::span<const IdCell> sorted, const PlaceCode& code) {
    IdIndex index;
    index.first_id = sorted.empty() ? 0 : sorted.front().id;
    const auto distance = [&](std::int64_t id) {
        return static_cast<std::uint64_t>(id) - static_cast<std::uint64_t>(index.first_id);
    };
    const std::uint64_t range = sorted.empty() ? 0 : distance(sorted.back().id);
    // A plain table is the faster even when most of it is empty, so it may be the larger.
    const std::size_t plain_limit =
        std::min({16 * sorted.size() + 65536, context.device().max_allocation / 4, 4 * max_cells});
    index.hashed = range >= plain_limit;

    const Shape shape =
        index.hashed ? Shape{std::bit_ceil(2 * sorted.size()), hashed_words} : Shape{range + 2};
    std::vector<std::uint32_t> places(shape.size(), no_place);
    std::vector<std::uint32_t> zones(1); // Never empty, so that no kernel argument is null.
    for (auto first = sorted.begin(); first != sorted.end();) {
        const auto end = std::find_if(first, sorted.end(),
                                      [&](const IdCell& entry) { return entry.id != first->id; });
        places[index.hashed ? claim_slot(places, first->id) : distance(first->id)] =
            end - first == 1 ? code.place(first->cell) : append_zone(zones, {first, end}, code);
        first = end;
    }
    index.has_zones = zones.size() > 1;
    index.places = context.upload(places, shape);
    index.zones = context.upload(zones, {zones.size()});
    return index;
}

} // namespace powertrain::isochrone
