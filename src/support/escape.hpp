#pragma once

#include <string>
#include <string_view>

// Keeps users' text as text in what we write.
namespace powertrain {

/// For text and attribute values in HTML and SVG. Bytes that XML cannot hold become U+FFFD.
std::string escape_markup(std::string_view text);

/// One CSV cell, quoted where needed. Text that a spreadsheet would run as a formula gets a leading
/// apostrophe; plain numbers such as -1 stay as they are.
std::string csv_cell(std::string_view text);

/// For showing what may not be UTF-8, such as a file's name: stray bytes become U+FFFD.
std::string to_utf8(std::string_view text);

} // namespace powertrain
