#pragma once

#include <string>
#include <string_view>

namespace powertrain::io {

inline constexpr std::string_view model_format = "powertrain-wlcss";

/// Text as a JSON string, with its quotes.
std::string json_string(std::string_view text);

} // namespace powertrain::io
