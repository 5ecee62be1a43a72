#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "support/function_ref.hpp"

namespace powertrain::runtime {

/// POWERTRAIN_CACHE_DIR, else XDG's cache folder. Empty if there is none, or the variable is "off".
std::filesystem::path cache_folder();

/// What was stored under exactly this key, unless it is missing, cut or damaged.
std::optional<std::string> load_cached(std::string_view key);

/// Calls `content` and stores its result, if the cache can be written. Processes may race here.
void store_cached(std::string_view key, FunctionRef<std::string()> content);

} // namespace powertrain::runtime
