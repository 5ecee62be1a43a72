#pragma once

#include <string>

#include <powertrain/io/wlcss.hpp>

// What the gesture commands print.
namespace powertrain::cli {

std::string describe(const io::TrainGesturesReport& report);
std::string describe(const io::ClassifyGesturesReport& report);
std::string describe(const io::SpotGesturesReport& report);
std::string describe(const io::ExportModelReport& report);

} // namespace powertrain::cli
