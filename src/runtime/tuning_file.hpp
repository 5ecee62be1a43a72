#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string_view>

#include <powertrain/device.hpp>

namespace powertrain::runtime {

/// Its keys point into the tuning table.
using TuningValues = std::map<std::string_view, std::size_t>;

/// The defaults for the device's kind, then the files of cl/tuned that match it, then its saved
/// file, then POWERTRAIN_TUNING. A saved file that is damaged, or was made for other kernels or
/// another driver, is ignored with a warning.
TuningValues load_tuning(const Device& device, const std::function<void(std::string_view)>& warn);

/// Returns where the file is.
std::filesystem::path save_tuning(const Device& device, const TuningValues& values);

} // namespace powertrain::runtime
