#pragma once

#include <cmath>

#include <powertrain/io/wlcss.hpp>

#include "io/series/sample.hpp"
#include "support/text.hpp"

// Reading files for a model.
namespace powertrain::io {

inline DatasetOptions with_warnings_to(const Context& context, DatasetOptions options) {
    if (!options.on_warning) {
        options.on_warning = [context](const std::string& message) { context.warn(message); };
    }
    return options;
}

inline DatasetOptions options_for(const Context& context, const wlcss::Model& model,
                                  DatasetOptions options) {
    options.series.channels = model.channels();
    options.known_labels = labels_of(model);
    options.known_columns = model.columns;
    return with_warnings_to(context, options);
}

inline void compare_rates(const std::string& name, const DatasetOptions& options,
                          std::optional<double> rate, const wlcss::Model& model) {
    if (rate && model.rate && std::abs(*rate - *model.rate) > *model.rate / 10) {
        warn_about(name, options,
                   concat("has ", *rate, " samples a second, and the model was trained on ",
                          *model.rate, "; resample it with --rate ", *model.rate));
    }
}

inline std::optional<bool> is_time(std::optional<TruthUnit> unit) {
    return unit ? std::optional(unit == TruthUnit::time) : std::nullopt;
}

} // namespace powertrain::io
