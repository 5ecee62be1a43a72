#include "isochrone/access/destinations.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <set>

#include "runtime/stream.hpp"
#include "support/require.hpp"

namespace powertrain::isochrone {
namespace {

using Kind = TotalBand::Kind;
using Column = std::vector<double>;

// As in cl/isochrone/totals.cl.
constexpr int term_bits = 34;
constexpr std::int32_t no_peak = std::numeric_limits<std::int32_t>::min();

constexpr std::array statistic_names{"sum", "nearest", "mean", "count", "2sfca"};

bool asks_for(const AccessOptions& options, Statistic statistic) {
    return std::count(options.stats.begin(), options.stats.end(), statistic) > 0;
}

std::vector<Column> value_rows(const std::optional<HostView>& values, std::size_t count,
                               std::string_view role) {
    if (!values) {
        return {Column(count, 1)};
    }
    const HostView rows = values->rank() == 1 ? values->reshape({1, values->size()}) : *values;
    require(rows.rank() == 2 && rows.extent(0) > 0 && rows.extent(1) == count, "isochrone: ", role,
            " must be (", count, ",) or (V, ", count, "), not ", values->shape());
    std::vector<Column> result(rows.extent(0), Column(count));
    for (std::size_t row = 0; row < result.size(); ++row) {
        Reader(rows.select(0, row)).read({0}, {result[row].data(), {count}});
        const auto wild = std::find_if(result[row].begin(), result[row].end(),
                                       [](double value) { return std::isinf(value); });
        require(wild == result[row].end(), "isochrone: number ", wild - result[row].begin(), " of ",
                role, " is infinite");
    }
    return result;
}

/// Gathers a DestinationState's columns and bands.
class BandBuilder {
public:
    explicit BandBuilder(DestinationState& state) : state_(state), listed_(state.places.size()) {}

    /// NaN counts as 0.
    std::uint32_t add_column(const Column& values) {
        const std::size_t first_word = words_.size();
        words_.resize(first_word + 2 * values.size());
        // The exponent above every value, and that of the finest bit in any.
        int most = no_peak;
        int finest = std::numeric_limits<int>::max();
        std::mutex mutex;
        for_runs(values.size(), [&](std::size_t begin, std::size_t end) {
            int own_most = no_peak;
            int own_finest = std::numeric_limits<int>::max();
            for (std::size_t at = begin; at < end; ++at) {
                int& exponent = words_[first_word + 2 * at + 1];
                const float digits = std::isfinite(values[at])
                                         ? static_cast<float>(std::frexp(values[at], &exponent))
                                         : 0;
                words_[first_word + 2 * at] = std::bit_cast<std::int32_t>(digits);
                if (digits != 0) {
                    listed_[at] = 1;
                    own_most = std::max(own_most, exponent);
                    own_finest =
                        std::min(own_finest, exponent - 24 +
                                                 std::countr_zero(static_cast<std::uint32_t>(
                                                     std::abs(digits) * 0x1p24F)));
                }
            }
            const std::lock_guard lock(mutex);
            most = std::max(most, own_most);
            finest = std::min(finest, own_finest);
        });
        peaks_.push_back(most != no_peak && finest >= most - term_bits ? most : no_peak);
        return static_cast<std::uint32_t>(peaks_.size() - 1);
    }

    void add_band(Kind kind, Decay decay, std::optional<double> minutes, std::uint32_t column,
                  std::uint32_t presence = 0) {
        const AccessOptions& options = state_.options;
        const std::uint32_t limit = limit_of(minutes);
        const double span = decay == Decay::linear
                                ? std::max(rounded(60000 * minutes.value_or(1)), 1.0)
                                : 60000 * options.half.value_or(1);
        const bool whole = kind != Kind::nearest && decay == Decay::none;
        const std::size_t row = state_.bands.size() * (kind == Kind::split_sum ? 2 : 1);
        state_.bands.push_back({kind,
                                decay,
                                static_cast<std::uint32_t>(row),
                                limit,
                                static_cast<float>(std::min(1 / span, 1e6)),
                                {column, presence},
                                {whole ? peaks_[column] : no_peak, no_peak}});
    }

    void finish(bool backward) {
        const Context& context = LocationState::of(state_.places).travel.context();
        state_.lists.emplace(state_.places, backward,
                             [&](std::size_t place) { return listed_[place] != 0; });
        words_.resize(words_.size() + 2); // Never empty.
        state_.columns = context.upload(words_, {words_.size()});
        state_.bands_on_device = context.upload(
            HostView(state_.bands.data(), {DType::u8, {state_.bands.size() * sizeof(TotalBand)}}));
    }

private:
    DestinationState& state_;
    std::vector<std::int32_t> words_;
    std::vector<std::int32_t> peaks_;
    /// A place that is 0 in every column changes nothing.
    std::vector<std::uint8_t> listed_;
};

/// For each limit, the weighted number of people who reach each place.
std::vector<Column> people_served(const Locations& places, const Demand& demand,
                                  const AccessOptions& options) {
    require_same_travel(places, demand.homes);
    const std::vector<Column> people = value_rows(demand.people, demand.homes.size(), "the people");
    require(people.size() == 1, "isochrone: the demand takes one value, not ", people.size());
    DestinationState homes(demand.homes, options);
    BandBuilder builder(homes);
    const std::uint32_t column = builder.add_column(people.front());
    for (const double minutes : options.minutes) {
        builder.add_band(Kind::split_sum, options.decay, minutes, column);
    }
    builder.finish(true);
    const Array split = LocationState::of(places).travel.context().zeros(
        DType::f32, {2 * options.minutes.size(), places.size()});
    homes.total(places, split, options.progress);
    const HostArray parts = split.download();
    std::vector<Column> served(options.minutes.size(), Column(places.size()));
    for (std::size_t limit = 0; limit < served.size(); ++limit) {
        const std::span<const float> digits = parts.select(0, 2 * limit).values<float>();
        const std::span<const float> exponents = parts.select(0, 2 * limit + 1).values<float>();
        std::transform(
            digits.begin(), digits.end(), exponents.begin(), served[limit].begin(),
            [](double sum, float exponent) { return std::ldexp(sum, static_cast<int>(exponent)); });
    }
    return served;
}

template <class Function> Column mapped(const Column& values, const Function& function) {
    Column result(values.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
        result[at] = function(values[at], at);
    }
    return result;
}

void add_bands_of(BandBuilder& builder, const Column& values, const std::vector<Column>& served,
                  const AccessOptions& options) {
    const std::uint32_t own = builder.add_column(values);
    const std::uint32_t presence =
        asks_for(options, Statistic::count) || asks_for(options, Statistic::mean)
            ? builder.add_column(mapped(
                  values, [](double value, std::size_t) { return std::isnan(value) ? 0 : 1; }))
            : own;
    const std::vector<double>& limits = options.minutes;
    for (const Statistic statistic : options.stats) {
        if (statistic == Statistic::nearest) {
            builder.add_band(Kind::nearest, Decay::none,
                             limits.empty()
                                 ? std::nullopt
                                 : std::optional(*std::max_element(limits.begin(), limits.end())),
                             own);
            continue;
        }
        for (std::size_t limit = 0; limit < limits.size(); ++limit) {
            if (statistic == Statistic::two_step) {
                const auto share = [&](double value, std::size_t at) {
                    return served[limit][at] > 0 ? value / served[limit][at] : 0;
                };
                builder.add_band(Kind::sum, options.decay, limits[limit],
                                 builder.add_column(mapped(values, share)));
            } else if (statistic == Statistic::count) {
                builder.add_band(Kind::sum, Decay::none, limits[limit], presence);
            } else {
                builder.add_band(statistic == Statistic::mean ? Kind::mean : Kind::sum,
                                 options.decay, limits[limit], own, presence);
            }
        }
    }
}

Array times_to_nearest(const DestinationState& state, const Column& values) {
    std::vector<std::uint32_t> sources;
    for (std::uint32_t place = 0; place < values.size(); ++place) {
        if (values[place] > 0) {
            sources.push_back(place);
        }
    }
    return Searches(state.places, *state.lists, limit_of({}), state.options.memory)
        .nearest_of(LocationState::of(state.places).order_of(sources));
}

} // namespace

void check_access_options(const AccessOptions& options, bool has_demand) {
    require(!options.stats.empty(), "isochrone: no statistic is asked for");
    std::for_each(options.minutes.begin(), options.minutes.end(), limit_of);
    require(!options.minutes.empty() || options.stats == std::vector{Statistic::nearest},
            "isochrone: give the limits with --minutes; only --stat nearest can do without");
    require(std::set(options.minutes.begin(), options.minutes.end()).size() ==
                    options.minutes.size() &&
                std::set(options.stats.begin(), options.stats.end()).size() == options.stats.size(),
            "isochrone: a limit or a statistic is given twice");
    const bool halving = options.decay == Decay::exponential || options.decay == Decay::gaussian;
    require(halving == options.half.has_value(),
            "isochrone: --half, the minutes at which a place counts half, goes with an exponential "
            "or Gaussian --decay, which needs it");
    require(!halving || (*options.half > 0 && std::isfinite(*options.half)),
            "isochrone: --half must be above 0 minutes");
    require(asks_for(options, Statistic::two_step) == has_demand,
            "isochrone: --demand, the people who share the places, goes with --stat 2sfca, which "
            "needs it");
}

std::vector<std::string> band_names(const std::vector<std::string>& value_names,
                                    const AccessOptions& options) {
    std::vector<std::string> names;
    for (const std::string& value : value_names) {
        for (const Statistic statistic : options.stats) {
            const std::string name =
                concat(value, '_', statistic_names.at(static_cast<std::size_t>(statistic)));
            if (statistic == Statistic::nearest) {
                names.push_back(name);
                continue;
            }
            for (const double minutes : options.minutes) {
                names.push_back(
                    concat(name, '_',
                           minutes == std::trunc(minutes) ? fixed(minutes, 0) : concat(minutes)));
            }
        }
    }
    return names;
}

Destinations::Destinations(const Locations& places, const std::optional<HostView>& values,
                           const AccessOptions& options, const std::optional<Demand>& demand) {
    check_access_options(options, demand.has_value());
    const std::vector<Column> rows = value_rows(values, places.size(), "the values");
    require(rows.size() * band_names({""}, options).size() <= max_bands,
            "isochrone: the result would have over ", max_bands, " bands, which is the limit");
    const std::vector<Column> served =
        demand ? people_served(places, *demand, options) : std::vector<Column>();
    auto state = std::make_shared<DestinationState>(places, options);
    BandBuilder builder(*state);
    for (const Column& row : rows) {
        add_bands_of(builder, row, served, options);
    }
    builder.finish(false);
    for (std::size_t row = 0; options.minutes.empty() && row < rows.size(); ++row) {
        state->nearest.push_back(times_to_nearest(*state, rows[row]));
    }
    state_ = std::move(state);
}

std::size_t Destinations::bands() const noexcept {
    return state_->bands.size();
}

void DestinationState::total(const Locations& origins, const Array& out,
                             const Progress& progress) const {
    const LocationState& from = LocationState::of(origins);
    const OriginOrder& order = from.whole_order();
    const auto widest =
        std::max_element(bands.begin(), bands.end(),
                         [](const TotalBand& a, const TotalBand& b) { return a.limit < b.limit; });
    Searches searches(origins, *lists, widest->limit, options.memory);
    if (nearest.empty()) {
        const auto on_wave = [&] {
            // Several bands at a time keep the launches short.
            constexpr std::size_t together = 8;
            for (std::size_t band = 0; band < bands.size(); band += together) {
                searches.launch("isochrone/totals.cl", "total_places", {},
                                std::min(together, bands.size() - band), columns,
                                static_cast<std::uint32_t>(places.size()), bands_on_device,
                                static_cast<std::uint32_t>(band), WithOffset{out},
                                static_cast<std::uint32_t>(origins.size()));
            }
        };
        searches.run(order, on_wave, progress);
    }
    for (std::size_t band = 0; band < nearest.size() && order.count > 0; ++band) {
        searches.kernel("isochrone/totals.cl", "nearest_places", {})(
            {order.count}, nearest[band], static_cast<std::uint32_t>(nearest[band].extent(1)),
            from.on_device, order.numbers, std::uint32_t{0}, order.count, lists->anchors,
            lists->starts, lists->entries, columns,
            std::uint64_t{bands[band].columns[0] * places.size()}, WithOffset{out.select(0, band)});
    }
}

Array access(const Locations& origins, const Destinations& destinations) {
    Array out = LocationState::of(origins).travel.context().empty(
        DType::f32, {destinations.bands(), origins.size()});
    access_into(origins, destinations, out);
    return out;
}

void access_into(const Locations& origins, const Destinations& destinations, const Writer& out) {
    const DestinationState& state = DestinationState::of(destinations);
    const Context& context = LocationState::of(origins).travel.context();
    require_same_travel(origins, state.places);
    require_layout("isochrone: the output", out, DType::f32,
                   {destinations.bands(), origins.size()});
    if (out.on_device() == nullptr || !out.is_contiguous()) {
        stream_into(context, access(origins, destinations), out);
        return;
    }
    if (LocationState::of(origins).whole_order().count < origins.size()) {
        fill(context, *out.on_device(), NAN);
    }
    state.total(origins, *out.on_device(), state.options.progress);
}

} // namespace powertrain::isochrone
