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
