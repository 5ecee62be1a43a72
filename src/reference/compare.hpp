#pragma once

#include <string>
#include <string_view>

#include <powertrain/host_array.hpp>

namespace powertrain::reference {

/// An element passes if |got - want| <= absolute + relative * |want|, or both are NaN.
struct Tolerance {
    double absolute = 0;
    double relative = 0;
    /// The share of the elements that must pass.
    double share = 1;
};

/// "" if type, shape and values agree; else how many differ, and the first of them.
std::string mismatch(const HostView& got, const HostView& want, const Tolerance& tolerance = {});

/// Throws an Error that begins with `what` on a mismatch.
void require_match(std::string_view what, const HostView& got, const HostView& want,
                   const Tolerance& tolerance = {});

} // namespace powertrain::reference
