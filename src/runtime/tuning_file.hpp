#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string_view>

#include <powertrain/device.hpp>

namespace powertrain::runtime {

/// Mesa's llvmpipe runs work-items in lanes, as a GPU does. In a group of one it is several times
/// slower, and makes a loop's loads once more after the last turn, which can crash.
inline bool takes_cpu_tuning(const Device& device) {
    return device.kind == DeviceKind::cpu && device.platform != "rusticl";
}

/// Its keys point into the tuning table.
using TuningValues = std::map<std::string_view, std::size_t>;

/// The defaults for the device's kind, then the files of cl/tuned that match it, then its saved
/// file, then POWERTRAIN_TUNING. A saved file that is damaged, or was made for other kernels or
/// another driver, is ignored with a warning.
TuningValues load_tuning(const Device& device, const std::function<void(std::string_view)>& warn);

/// Returns where the file is.
std::filesystem::path save_tuning(const Device& device, const TuningValues& values);

} // namespace powertrain::runtime
