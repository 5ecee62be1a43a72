#include "runtime/tuning.hpp"

#include "runtime/context_state.hpp"
#include "support/require.hpp"

namespace powertrain::runtime {
namespace {

std::size_t& tuning_entry(ContextState& state, std::string_view name) {
    const auto entry = state.tuning.find(name);
    require(entry != state.tuning.end(), "the tuning table has no row '", name, '\'');
    return entry->second;
}

} // namespace

std::span<const TuningRow> tuning_table() {
    static const std::vector<TuningRow> table = [] {
        std::vector<TuningRow> rows;
        for (const auto family :
             {resize_tuning, raster_tuning, sinogram_tuning, wlcss_tuning, isochrone_tuning}) {
            rows.insert(rows.end(), family().begin(), family().end());
        }
        return rows;
    }();
    return table;
}

std::size_t tuned(const Context& context, std::string_view name) {
    ContextState& state = Access::state(context);
    const std::lock_guard lock(state.mutex);
    return tuning_entry(state, name);
}

void set_tuned(const Context& context, std::string_view name, std::size_t value) {
    ContextState& state = Access::state(context);
    const std::lock_guard lock(state.mutex);
    tuning_entry(state, name) = value;
}

} // namespace powertrain::runtime
