#include "io/named_table.hpp"

#include "support/input_file.hpp"

namespace powertrain::io {

bool names_csv(const std::filesystem::path& output) {
    return extension_of(output) == ".csv";
}

} // namespace powertrain::io
