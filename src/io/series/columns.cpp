#include "io/series/columns.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "io/series/parsers.hpp"

namespace powertrain::io {
namespace {

/// Lines without a header that are longer than this are runs of samples.
constexpr std::size_t most_unnamed_columns = 32;
constexpr std::size_t most_surveyed_columns = 4 * wlcss::max_channels;

std::string letters_of(std::string_view name) {
    std::string letters = lower_case(name.substr(0, name.find_first_of("([", 1)));
    std::erase_if(letters,
                  [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0; });
    return letters;
}

bool numbers_the_rows(std::string_view name) {
    return is_named(name, {"", "unnamed:_0", "index"});
}

bool holds_index(const std::vector<std::size_t>& indices, std::size_t index) {
    return std::find(indices.begin(), indices.end(), index) != indices.end();
}

} // namespace

std::vector<std::optional<std::size_t>> find_columns(const std::vector<std::string>& header,
                                                     const std::vector<std::string>& names) {
    const auto only = [](const std::vector<std::string>& all, const std::string& one) {
        const auto place =
            static_cast<std::size_t>(std::find(all.begin(), all.end(), one) - all.begin());
        return std::count(all.begin(), all.end(), one) == 1 ? std::optional(place) : std::nullopt;
    };
    std::vector<std::string> plain(header.size());
    std::transform(header.begin(), header.end(), plain.begin(), letters_of);
    std::vector<std::optional<std::size_t>> places;
    for (const std::string& name : names) {
        const auto place = only(header, name) ? only(header, name) : only(plain, letters_of(name));
        places.push_back(std::count(places.begin(), places.end(), place) == 0 ? place
                                                                              : std::nullopt);
    }
    return places;
}

bool parse_sample_row(CsvParser& parser, std::string_view line, std::size_t number,
                      const DatasetOptions& options) {
    if (!parser.parse(line, number)) {
        return false;
    }
    if (options.series.channels.value_or(1) == 1 && !options.series.separator &&
        options.columns.empty() && parser.header().size() == 1 && parser.separator() == ',' &&
        parser.cells().size() == 2 && cell_number(trim(line))) {
        parser.use_one_column(line);
    }
    return true;
}

std::string channels_differ(std::size_t channels, std::size_t count, char separator) {
    const bool could_be_decimal = count == 2 && channels == 1 && separator == ',';
    return concat("expected ", channels, channels == 1 ? " channel" : " channels",
                  ", but a line has ", count, " values; choose them with --columns",
                  could_be_decimal ? ", or if the commas are decimal commas give --separator ';'"
                                   : "");
}

void ColumnSurvey::Column::add(std::string_view cell, std::size_t row) {
    if (cell != last_cell && row > 1) {
        ++changes;
        change_rows = change_rows * 1'000'003 + row;
    }
    last_cell = cell;
    std::optional<double> value = cell_number(cell);
    value = value ? value : cell_time(cell);
    if (value && std::isnan(*value)) {
        return;
    }
    if (!value) {
        ++words;
        return;
    }
    if (first_cell.empty()) {
        first_cell = cell;
    }
    fractions += *value != std::floor(*value) ? 1 : 0;
    if (numbers++ != 0) {
        const double step = *value - last;
        rises += step > 0 ? 1 : 0;
        falls += step < 0 ? 1 : 0;
        even += step > 0 && std::abs(step - last_step) <= step / 1000 ? 1 : 0;
        last_step = step;
    }
    last = *value;
}

/// A counter that wraps round or starts again still rises evenly nearly everywhere.
bool ColumnSurvey::Column::only_rises() const {
    return rises >= 8 && (falls == 0 || 10 * even >= 8 * numbers);
}

bool ColumnSurvey::Column::times_each_sample() const {
    return only_rises() && 2 * rises >= numbers;
}

bool ColumnSurvey::Column::encodes(const Column& other) const {
    return fractions == 0 && changes >= 4 && 4 * changes <= numbers &&
           change_rows == other.change_rows;
}

void ColumnSurvey::add_line(std::string_view line, std::size_t number) {
    if (!parse_sample_row(parser_, line, number, options_)) {
        return;
    }
    const Cells& cells = parser_.cells();
    if (rows_++ == 0) {
        const std::vector<std::string>& header = parser_.header();
        named_ = header.size() >= cells.size();
        first_line_ = number;
        first_width_ = named_ ? header.size() : cells.size();
        columns_.resize(std::min(first_width_, most_surveyed_columns));
        for (std::size_t index = 0; named_ && index < columns_.size(); ++index) {
            columns_[index].name = header[index];
        }
    }
    // Without a header, the first lines of background do not show that a label follows.
    if (!named_ && columns_.size() == first_width_ && cells.size() == first_width_ + 1 &&
        !cell_number(cells.back())) {
        columns_.emplace_back();
    }
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        columns_[index].add(index < cells.size() ? cells[index] : "", rows_);
    }
}

bool ColumnSurvey::has_seen_enough() const {
    constexpr std::size_t enough = 64;
    return rows_ >= enough || (rows_ != 0 && (first_width_ == options_.series.channels ||
                                              (!named_ && first_width_ > most_unnamed_columns)));
}

std::string ColumnSurvey::title_of(std::size_t column) const {
    return "column " + (named_ ? quote_cell(columns_[column].name) : concat(column + 1));
}

std::size_t ColumnSurvey::column_called(const std::string& wanted) const {
    const std::vector<std::string>& header = parser_.header();
    const std::optional<std::size_t> named =
        named_ ? find_columns(header, {wanted})[0] : std::nullopt;
    const std::size_t column =
        named.value_or(static_cast<std::size_t>(parse_integer(wanted).value_or(0)) - 1);
    if (column >= columns_.size()) {
        fail_at(parser_.name(), first_line_, 0,
                concat("there is no column ", quote_cell(wanted), " among ",
                       named_ ? join(header, ", ") : concat("1 to ", columns_.size())));
    }
    return column;
}

/// Those that the user or the model names; none unless all are there.
std::vector<std::size_t> ColumnSurvey::named_channels() const {
    std::vector<std::size_t> channels;
    for (const std::string& wanted : options_.columns) {
        channels.push_back(column_called(wanted));
    }
    if (!channels.empty() || !named_) {
        return channels;
    }
    for (const std::optional<std::size_t>& place :
         find_columns(parser_.header(), options_.known_columns)) {
        if (!place || *place >= columns_.size()) {
            return {};
        }
        channels.push_back(*place);
    }
    return channels;
}

/// For a table whose header does not say "label": its text, or whole numbers that come in runs.
std::optional<std::size_t> ColumnSurvey::label_among(const std::vector<std::size_t>& spare,
                                                     bool channels_are_named) const {
    const std::size_t needed = channels_are_named ? 0 : options_.series.channels.value_or(1);
    if (use_ == TableUse::stream || options_.label == LabelColumn::none || spare.size() <= needed) {
        return {};
    }
    if (options_.label) {
        return options_.label == LabelColumn::first ? spare.front() : spare.back();
    }
    std::vector<std::size_t> texts;
    std::copy_if(spare.begin(), spare.end(), std::back_inserter(texts),
                 [&](std::size_t index) { return columns_[index].is_text(); });
    if (texts.size() > 1) {
        throw FileError(parser_.name(),
                        concat("the labels could be in ", title_of(texts[0]), " or in ",
                               title_of(texts[1]), "; name theirs \"label\""));
    }
    if (!texts.empty()) {
        return texts[0];
    }
    for (const std::size_t index : {spare.back(), spare.front()}) {
        const Column& column = columns_[index];
        const std::size_t runs = column.rises + column.falls + 1;
        if (column.fractions == 0 && runs > 1 && column.numbers >= 4 * runs) {
            if (named_) {
                warn_about(parser_.name(), options_,
                           concat("no column is named \"label\", so ", title_of(index),
                                  " is taken for that"));
            }
            return index;
        }
    }
    return {};
}

/// All but what no sensor gives, unless all are needed.
std::vector<std::size_t> ColumnSurvey::channels_among(std::vector<std::size_t> spare,
                                                      std::optional<std::size_t> label) const {
    for (const std::size_t index : std::vector(spare)) {
        const Column& column = columns_[index];
        const char* const reason =
            column.is_text()      ? "it holds text"
            : column.numbers == 0 ? "it is empty"
            : column.only_rises() ? "it only rises, as a clock or a counter does"
            : column.only_falls() ? "it only falls, as a battery's charge does, or a clock where "
                                    "the newest line is first"
            : label && column.encodes(columns_[*label]) ? "it changes only with the label"
                                                        : nullptr;
        if (reason != nullptr && spare.size() > options_.series.channels.value_or(1)) {
            std::erase(spare, index);
            warn_about(parser_.name(), options_,
                       concat(title_of(index), " is left out, since ", reason,
                              "; --columns chooses the channels"));
        }
    }
    return spare;
}

/// For channels that the model's names did not pick.
void ColumnSurvey::check_by_position(const SampleColumns& chosen) const {
    const std::vector<std::string>& known = options_.known_columns;
    if (known.empty() || known == chosen.names || (known.size() == 1 && columns_.size() == 1)) {
        return;
    }
    const auto places = find_columns(chosen.names, known);
    const std::string difference =
        concat("the model's columns are ", join(known, ", "), ", and this file's ",
               named_ ? "are " + join(chosen.names, ", ") : "have no names");
    for (std::size_t channel = 0; channel < places.size(); ++channel) {
        if (places[channel].value_or(channel) != channel) {
            throw FileError(parser_.name(), difference + "; give their order with --columns");
        }
    }
    warn_about(parser_.name(), options_,
               difference + ", so they are taken in order; --columns chooses");
}

/// Of several clocks, one that tells samples apart, then one in seconds, then one that is no
/// counter.
void ColumnSurvey::choose_clock(SampleColumns& chosen) const {
    int best = 0;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        const Column& column = columns_[index];
        const bool called_time = named_ && names_time(column.name) &&
                                 (column.rises != 0 || (rows_ == 1 && column.words == 0)) &&
                                 !column.only_rises();
        if (!(called_time || column.times_each_sample()) ||
            (named_ && numbers_the_rows(column.name)) || holds_index(chosen.channels, index) ||
            index == chosen.label) {
            continue;
        }
        const std::vector<std::string>& units = parser_.units();
        const Clock clock = Clock::of(
            concat(column.name, ' ', index < units.size() ? units[index] : ""), column.first_cell);
        const int merit = 1 + (column.times_each_sample() ? 4 : 0) +
                          (clock.unit == 1 && clock.style == Clock::Style::number ? 2 : 0) +
                          (clock.unit || column.last_step != 1 ? 1 : 0);
        if (clock.style != Clock::Style::none && merit > best) {
            best = merit;
            chosen.time = index;
            chosen.clock = clock;
        }
    }
}

/// For a table without a clock: whether a column was meant as one.
void ColumnSurvey::check_unused_clocks(const SampleColumns& chosen) const {
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        const Column& column = columns_[index];
        if (!(names_time(column.name) && !numbers_the_rows(column.name)) &&
            !cell_time(column.first_cell)) {
            continue;
        }
        if (column.only_falls() && !holds_index(chosen.channels, index)) {
            throw FileError(parser_.name(),
                            concat("the clock in ", title_of(index),
                                   " runs backwards; sort the lines, oldest first"));
        }
        if (column.is_text() && column.changes != 0) {
            warn_about(parser_.name(), options_,
                       concat(title_of(index), " is not used as a clock, since ",
                              quote_cell(column.last_cell),
                              " is no number or time such as 2026-03-01 12:30:05.25"));
        }
    }
}

SampleColumns ColumnSurvey::choose() const {
    if (rows_ == 0) {
        throw FileError(parser_.name(), "is empty: it has no line of numbers");
    }
    SampleColumns chosen{.channels = named_channels(),
                         .width = std::max(first_width_, columns_.size())};
    const bool by_name = !chosen.channels.empty();
    const std::optional<std::size_t> wanted = options_.series.channels;
    std::vector<std::size_t> spare;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        const std::string& name = columns_[index].name;
        if (holds_index(chosen.channels, index)) {
            continue;
        }
        if (!named_ || columns_.size() == 1 ||
            !(names_label(name) || names_series(name) || names_time(name) || names_remarks(name))) {
            spare.push_back(index);
        } else if (names_label(name) && !chosen.label && options_.label != LabelColumn::none) {
            chosen.label = index;
        } else if (names_series(name) && use_ == TableUse::examples &&
                   !columns_[index].times_each_sample()) {
            chosen.keys.push_back(index);
        }
    }
    const bool all_values = spare.size() == columns_.size() && chosen.width != wanted;
    if (use_ == TableUse::stream && all_values &&
        (chosen.width > most_unnamed_columns || (rows_ == 1 && !named_))) {
        return chosen;
    }
    if (!chosen.label && (chosen.label = label_among(spare, by_name))) {
        std::erase(spare, chosen.label);
    }
    chosen.channels = by_name ? chosen.channels : channels_among(spare, chosen.label);
    const std::size_t count =
        chosen.channels.size() + (by_name ? 0 : chosen.width - columns_.size());
    if (count != wanted.value_or(count)) {
        fail_at(parser_.name(), first_line_, 0,
                channels_differ(wanted.value_or(0), count, parser_.separator()));
    }
    checked_channels(parser_.name(), count);
    for (std::size_t channel = 0; named_ && channel < count; ++channel) {
        chosen.names.push_back(columns_[chosen.channels[channel]].name);
    }
    if (!by_name) {
        check_by_position(chosen);
    }
    choose_clock(chosen);
    if (chosen.clock.style == Clock::Style::none) {
        check_unused_clocks(chosen);
    }
    return chosen;
}

} // namespace powertrain::io
