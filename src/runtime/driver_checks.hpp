#pragma once

#include <string_view>

#include <powertrain/context.hpp>

// A driver's compiler may be wrong without a word, so none is trusted unseen.
namespace powertrain::runtime {

/// Throws if the device has a known fault. Otherwise says whether its families need checking.
bool needs_driver_checks(const Device& device);

/// Throws unless the family of this file of cl/ gives right results on the Context's driver.
void require_sound_driver(const Context& context, std::string_view file);

} // namespace powertrain::runtime
