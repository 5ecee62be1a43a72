#pragma once

#include "reference/cases/case.hpp"

namespace powertrain::selftest {

struct Check {
    std::string name;
    /// Throws on a wrong result.
    std::function<void(const Context&)> run;
};

inline std::vector<reference::Case> as_cases(const std::vector<Check>& checks) {
    reference::Case all;
    for (const Check& check : checks) {
        all.to_test.push_back({check.name, [=](const reference::Setting& setting) {
                                   return reference::Trial{
                                       .run = [] {}, .verify = [=] { check.run(setting.context); }};
                               }});
    }
    return {all};
}

} // namespace powertrain::selftest
