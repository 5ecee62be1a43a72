#include <powertrain/io/wlcss.hpp>

#include "io/formats.hpp"
#include "pipeline/wlcss/model_json.hpp"
#include "pipeline/wlcss/outputs.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

constexpr std::size_t max_model_bytes = std::size_t{256} << 20U;

} // namespace

std::string other_than_model(const std::filesystem::path& existing) {
    const std::string head = specimen_of(existing).head;
    const bool is_model = trim(head).starts_with('{') &&
                          head.find(concat('"', model_format, '"')) != std::string::npos;
    return is_model ? "" : "is not a gesture model";
}

void write_model(const std::filesystem::path& path, const wlcss::Model& model,
                 const WriteOptions& options) {
    const JobFiles files(options.overwrite);
    const std::string text = model_to_json(model);
    if (text.size() > max_model_bytes) {
        throw FileError(path.string(), concat("the model takes ", format_bytes(text.size()),
                                              "; the limit is ", format_bytes(max_model_bytes)));
    }
    write_file(path, text, other_than_model);
}

wlcss::Model read_model(const std::filesystem::path& path) {
    const std::string text = read_file(path, max_model_bytes);
    try {
        return model_from_json(text);
    } catch (const InvalidArgument& error) {
        throw FileError(path.string(), error.what());
    }
}

} // namespace powertrain::io
