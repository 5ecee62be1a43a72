#include <algorithm>
#include <array>

#include "io/csv_parser.hpp"
#include "io/series/parsers.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

/// 1 if the header shows that the first column only numbers or names the rows.
std::size_t index_columns(const CsvParser& parser) {
    const std::vector<std::string>& header = parser.header();
    return header.size() > 1 && header.size() >= parser.cells().size() &&
                   is_named(header.front(), {"", "unnamed:_0", "index", "id", "name"})
               ? 1
               : 0;
}

/// The columns of R, P and E, if the header names all three.
std::optional<std::array<std::size_t, 3>> named_parameters(const std::vector<std::string>& header) {
    const auto find = [&](std::initializer_list<std::string_view> words) {
        const auto named = [&](const std::string& name) { return is_named(name, words); };
        return static_cast<std::size_t>(std::find_if(header.begin(), header.end(), named) -
                                        header.begin());
    };
    const std::array columns{find({"r", "reward"}), find({"p", "penalty"}),
                             find({"e", "epsilon", "accepted", "accepted_distance", "distance"})};
    const bool all = *std::max_element(columns.begin(), columns.end()) < header.size();
    return all ? std::optional(columns) : std::nullopt;
}

wlcss::Parameters parameters_in_row(CsvParser& parser) {
    const auto named = named_parameters(parser.header());
    const std::size_t first = index_columns(parser);
    if (!named && parser.cells().size() != first + 3) {
        parser.fail(concat("expected the three parameters R,P,E, got ",
                           parser.cells().size() - first, " values"));
    }
    const auto value = [&](std::size_t which) {
        const std::size_t column = named ? (*named)[which] : first + which;
        const std::int32_t parameter = parser.integer(column);
        if (parameter < 0) {
            parser.fail(column, concat("parameters cannot be negative, got ", parameter));
        }
        return parameter;
    };
    return {value(0), value(1), value(2)};
}

} // namespace

wlcss::IntegerSeries parse_integer_series(const std::string& name, LineSource lines,
                                          const SeriesOptions& options) {
    wlcss::IntegerSeries series(options.channels.value_or(1));
    CsvParser parser(name, options.separator.value_or(0));
    std::vector<std::int32_t> values;
    lines([&](std::string_view line, std::size_t number) {
        if (!parser.parse(line, number)) {
            return;
        }
        const std::size_t first = index_columns(parser);
        const std::size_t end = parser.unpadded_end(first, parser.cells().size());
        values.clear();
        for (std::size_t index = first; index < end; ++index) {
            values.push_back(parser.integer(index));
        }
        if (values.size() % series.channels() != 0) {
            parser.fail(concat(values.size(), " values are not whole samples of ",
                               series.channels(), " channels"));
        }
        series.add(values);
    });
    return series;
}

std::vector<wlcss::Parameters> parse_parameters(const std::string& name, LineSource lines) {
    std::vector<wlcss::Parameters> sets;
    CsvParser parser(name, 0);
    lines([&](std::string_view line, std::size_t number) {
        if (parser.parse(line, number)) {
            sets.push_back(parameters_in_row(parser));
        }
    });
    if (sets.empty()) {
        throw FileError(name, "is empty: it has no line of parameters R,P,E");
    }
    return sets;
}

} // namespace powertrain::io
