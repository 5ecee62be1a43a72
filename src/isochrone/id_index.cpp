#include "isochrone/id_index.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include <powertrain/isochrone.hpp>

#include "runtime/builtin_kernel.hpp"
#include "runtime/stream.hpp"
#include "runtime/tuning.hpp"
#include "support/arithmetic.hpp"

namespace powertrain::isochrone {
namespace {

constexpr std::uint32_t no_place = 0xffffffffU;
constexpr std::size_t hashed_words = 4;
constexpr std::size_t zone_words = 8;

/// As in cl/isochrone/ids.cl.
struct IdSurvey {
    std::int64_t least;
    std::int64_t most;
    std::uint32_t count;
    std::uint32_t first_bad_cell;
    std::uint32_t followed;
    std::uint32_t unused;
};

constexpr std::array surveyed_types{DType::i32, DType::i64, DType::f32, DType::f64};

Kernel id_kernel(const Context& context, std::string_view name) {
    return runtime::builtin_kernel(context, "isochrone/ids.cl", name, {},
                                   {runtime::tuned(context, "isochrone.ids_group")});
}

/// The band in one of the surveyed types, but for u64, which the kernel takes as i64.
Reader in_surveyed_type(const Reader& band) {
    if (size_of(band.dtype()) == 8 || band.dtype() == DType::i32 || band.dtype() == DType::f32) {
        return band;
    }
    return HostArray::copy_of(band.read_all(), DType::i64);
}

/// As the kernel compares it; a value that is no id anyway where no element can equal it.
std::int64_t stored_nodata(DType dtype, std::optional<double> nodata) {
    const double value = nodata.value_or(no_id) + 0.0; // -0 becomes 0.
    if (is_floating(dtype)) {
        return dtype == DType::f32 ? std::bit_cast<std::int32_t>(static_cast<float>(value))
                                   : std::bit_cast<std::int64_t>(value);
    }
    if (std::trunc(value) != value || value < -0x1p63) {
        return no_id;
    }
    // A double cannot tell the largest 64-bit integers from the powers of two after them.
    if (dtype == DType::u64 && value >= 0x1p63) {
        return value >= 0x1p64 ? -1 : static_cast<std::int64_t>(static_cast<std::uint64_t>(value));
    }
    return value >= 0x1p63 ? std::numeric_limits<std::int64_t>::max()
                           : static_cast<std::int64_t>(value);
}

[[noreturn]] void refuse_id(const Reader& band, std::size_t cell, std::string_view role) {
    const std::size_t width = band.extent(1);
    double value = 0;
    band.read({cell / width, cell % width}, {&value, {1, 1}});
    const bool single = band.dtype() == DType::f32;
    refuse("isochrone: the ", role, ' ', single ? concat(static_cast<float>(value)) : concat(value),
           " at ", name_cell(cell, width),
           std::trunc(value) != value ? " is fractional; ids must be whole numbers"
           : single ? " is past 2^24, where float32 cannot tell ids apart; use float64 or integers"
                    : " is past 2^53, where float64 cannot tell ids apart; use integers");
}

std::uint64_t id_range(const IdBand& band) {
    return static_cast<std::uint64_t>(band.most) - static_cast<std::uint64_t>(band.least);
}

/// A plain table is the faster even when most of it is empty, so it may be the larger.
bool suits_plain_table(const Context& context, const IdBand& band, std::size_t entry_bytes) {
    return id_range(band) + 2 > id_range(band) &&
           id_range(band) + 2 <= std::min({64 * band.count + (std::size_t{1} << 18U),
                                           context.device().max_allocation, 16 * max_cells}) /
                                     entry_bytes;
}

Array all_ones(const Context& context, const Shape& shape) {
    Array table = context.empty(DType::u32, shape);
    fill(context, table, no_place);
    return table;
}

} // namespace

std::string name_cell(std::size_t cell, std::size_t width) {
    return concat("row ", cell / width, ", column ", cell % width);
}

PlaceCode::PlaceCode(std::size_t width)
    : width_(static_cast<std::uint32_t>(width)), column_bits_(std::bit_width(width_)) {}

std::string IdBand::name_id(std::int64_t id) const {
    const HostArray all = ids.download();
    const std::span<const std::int64_t> values = all.values<std::int64_t>();
    return concat(
        id, " at ",
        name_cell(std::find(values.begin(), values.end(), id) - values.begin(), ids.extent(1)));
}

IdBand survey_ids(const Context& context, const Reader& band, std::optional<double> nodata,
                  std::string_view role) {
    using std::uint32_t;
    require(band.dtype() != DType::f16, "isochrone: f16 is too coarse for the ", role, "s");
    const Array stored =
        contiguous(context, runtime::whole_on_device(context, in_surveyed_type(band)));
    const auto* const type = std::find(surveyed_types.begin(), surveyed_types.end(),
                                       stored.dtype() == DType::u64 ? DType::i64 : stored.dtype());
    const Kernel kernel = id_kernel(context, "survey_ids");
    const std::size_t share = std::max(ceil_div(band.size(), 1024), 8 * kernel.group().x);
    const std::size_t groups = ceil_div(band.size(), share);
    IdBand result{.ids = context.empty(DType::i64, band.shape())};
    const Array on_device = context.empty(DType::u8, {groups * sizeof(IdSurvey)});
    kernel(runtime::whole_groups(kernel, {groups}), WithOffset{stored},
           uint32_t(type - surveyed_types.begin()), stored_nodata(stored.dtype(), nodata),
           uint32_t(band.size()), uint32_t(band.extent(1)), uint32_t(share), result.ids, on_device);

    std::vector<IdSurvey> surveys(groups);
    on_device.download_into({surveys.data(), {DType::u8, on_device.shape()}});
    std::size_t followed = 0;
    for (const IdSurvey& survey : surveys) {
        if (survey.first_bad_cell != no_place) {
            refuse_id(band, survey.first_bad_cell, role);
        }
        if (survey.count > 0) {
            result.least = result.count == 0 ? survey.least : std::min(result.least, survey.least);
            result.most = result.count == 0 ? survey.most : std::max(result.most, survey.most);
        }
        result.count += survey.count;
        followed += survey.followed;
    }
    result.scattered = followed < result.count / 2;
    return result;
}

IdIndex index_cell_ids(const Context& context, const IdBand& band) {
    using std::uint32_t;
    IdIndex index{.zones = context.empty(DType::u32, {1}),
                  .first_id = band.least,
                  .hashed = !suits_plain_table(context, band, sizeof(uint32_t))};
    index.places =
        all_ones(context, index.hashed ? Shape{std::bit_ceil(2 * band.count), hashed_words}
                                       : Shape{id_range(band) + 2});
    const Array repeated = context.zeros(DType::u32, {1});
    const auto enter_cells = [&] {
        const std::size_t width = band.ids.extent(1);
        id_kernel(context, "index_cell_ids")(
            {band.ids.size()}, band.ids, uint32_t(band.ids.size()), uint32_t(width),
            PlaceCode(width).column_bits(), index.first_id, uint32_t(index.places.extent(0)),
            uint32_t(index.hashed), index.places, index.zones, uint32_t(index.has_zones), repeated);
    };
    enter_cells();
    if (repeated.download().values<uint32_t>()[0] != 0) {
        index.has_zones = true;
        index.zones = context.zeros(DType::u32, {band.ids.size(), zone_words});
        enter_cells();
    }
    return index;
}

PivotIndex index_pivots(const Context& context, const IdBand& band) {
    using std::uint32_t;
    const bool plain = suits_plain_table(context, band, 2 * sizeof(uint32_t));
    const std::size_t rows = plain ? id_range(band) + 1 : 0;
    const std::size_t width = band.ids.extent(1);
    const Array by_cell = context.empty(DType::u32, {band.ids.size(), 2});
    const Array by_pivot = all_ones(context, {std::max<std::size_t>(rows, 1), 2});
    const Array repeated = context.zeros(DType::u32, {1});
    id_kernel(context, "index_pivots")({band.ids.size()}, band.ids, uint32_t(band.ids.size()),
                                       uint32_t(width), PlaceCode(width).column_bits(), by_cell,
                                       uint32_t(band.least), uint32_t(rows), by_pivot, repeated);
    return {by_cell, plain ? by_pivot : Array(), repeated.download().values<uint32_t>()[0] != 0};
}

} // namespace powertrain::isochrone
