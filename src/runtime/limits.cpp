#include "runtime/limits.hpp"

#include <algorithm>
#include <map>

#include "support/require.hpp"

namespace powertrain::runtime {

Limits limits_from_environment() {
    Limits limits;
    const std::map<std::string_view, std::size_t*> fields{
        {"group", &limits.group},   {"local", &limits.local},   {"allocation", &limits.allocation},
        {"memory", &limits.memory}, {"launch", &limits.launch}, {"bus", &limits.bus}};
    const std::string setting = environment_variable("POWERTRAIN_LIMITS");
    if (setting.empty()) {
        return limits;
    }
    for (const std::string_view term : split(setting, ',')) {
        const std::vector<std::string_view> sides = split(term, '=');
        const auto field = fields.find(trim(sides.front()));
        const std::size_t value = parse_bytes(trim(sides.back())).value_or(0);
        require(field != fields.end() && sides.size() == 2 && value > 0, "POWERTRAIN_LIMITS: '",
                term, "' is not group, local, allocation, memory, launch or bus, '=' and a size");
        *field->second = std::min(*field->second, value);
    }
    return limits;
}

} // namespace powertrain::runtime
