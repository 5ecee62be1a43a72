#pragma once

#include <filesystem>

namespace powertrain::io {

bool names_csv(const std::filesystem::path& output);

} // namespace powertrain::io
