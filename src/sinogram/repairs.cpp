#include "sinogram/repairs.hpp"

#include <algorithm>

#include "support/require.hpp"

namespace powertrain::sino {

std::span<const Repairs> repairs_in(const HostView& counts) {
    return {reinterpret_cast<const Repairs*>(counts.values<std::uint32_t>().data()),
            counts.extent(0)};
}

std::string summary_of(std::span<const Repairs> rows) {
    std::size_t pixels = 0;
    std::size_t dark_rows = 0;
    Repairs most{};
    for (const Repairs& row : rows) {
        dark_rows += row.without_beam;
        if (row.without_beam == 0) {
            pixels += row.pixels;
            most = {0, std::max(most.projections, row.projections), std::max(most.flats, row.flats),
                    std::max(most.darks, row.darks), 0};
        }
    }
    std::vector<std::string> parts;
    const auto tell = [&](const char* before, std::size_t count, const char* thing,
                          const char* after) {
        if (count > 0) {
            parts.push_back(concat(before, count, ' ', thing, count > 1 ? "s" : "", after));
        }
    };
    tell("interpolated ", pixels, "bad pixel", "");
    tell("interpolated up to ", most.projections, "blank projection", " in a slice");
    tell("left out up to ", most.flats, "flat", " unlike the others");
    tell("left out up to ", most.darks, "dark", " unlike the others");
    tell("found the flats no brighter than the darks in ", dark_rows, "detector row", "");
    return join(parts, "; ");
}

Array repairs_array(const Context& context, const std::optional<Array>& given, std::size_t rows) {
    if (!given) {
        return context.empty(DType::u32, {rows, kinds_of_repair});
    }
    require_layout("sino: the array for the repairs", *given, DType::u32, {rows, kinds_of_repair});
    require(given->is_contiguous(), "sino: the array for the repairs must be contiguous");
    return *given;
}

void report_repairs(const Context& context, const Array& counts) {
    const HostArray table = counts.download();
    const std::span<const Repairs> rows = repairs_in(table);
    require(std::any_of(rows.begin(), rows.end(), [](auto row) { return row.without_beam == 0; }),
            "sino repair: the flats are no brighter than the darks");
    if (const std::string summary = summary_of(rows); !summary.empty()) {
        context.warn("sino repair: " + summary);
    }
}

} // namespace powertrain::sino
