#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/report.hpp"

namespace powertrain::bench {

/// The first report is the top-level object; any others are its "other_devices".
std::string to_json(const std::vector<Report>& reports);

std::vector<Report> read_reports(const std::filesystem::path& path);

} // namespace powertrain::bench
