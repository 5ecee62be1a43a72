#include "runtime/tuning_file.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "runtime/device_selector.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/kernel_sources.hpp"
#include "runtime/tuning.hpp"
#include "support/escape.hpp"
#include "support/fingerprint.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/require.hpp"

namespace powertrain::runtime {
namespace {

constexpr int tuning_format_version = 1;

TuningValues default_tuning(bool for_cpu) {
    TuningValues values;
    for (const TuningRow& row : tuning_table()) {
        values[row.name] = *(for_cpu ? row.cpu : row.gpu).begin();
    }
    return values;
}

/// Only the table's own values are known to give right results.
void assign_candidate(TuningValues& values, std::string_view name, long long value) {
    const std::span<const TuningRow> table = tuning_table();
    const auto row = std::find_if(table.begin(), table.end(),
                                  [&](const TuningRow& other) { return other.name == name; });
    require(row != table.end(), "the tuning table has no row '", name, '\'');
    const auto wanted = static_cast<std::size_t>(value);
    require(std::count(row->gpu.begin(), row->gpu.end(), wanted) +
                    std::count(row->cpu.begin(), row->cpu.end(), wanted) >
                0,
            "the tuning table has no value ", value, " for ", name);
    values[row->name] = wanted;
}

void assign_all(TuningValues& values, const nlohmann::json& file) {
    for (const auto& [name, value] : file.at("values").items()) {
        require(value.is_number_integer(), "it is damaged");
        assign_candidate(values, name, value.get<long long>());
    }
}

/// Applies the files of cl/tuned whose selector matches: a vendor's, then an architecture's.
void apply_shipped(TuningValues& values, const Device& device) {
    std::multimap<std::size_t, nlohmann::json> by_terms;
    for (const EmbeddedSource& source : embedded_sources()) {
        if (source.file.starts_with("tuned/")) {
            nlohmann::json file = nlohmann::json::parse(source.text);
            const std::string selector = file.at("selector");
            if (matches_selector(device, selector)) {
                by_terms.emplace(split(selector, ':').size(), std::move(file));
            }
        }
    }
    for (const auto& [terms, file] : by_terms) {
        assign_all(values, file);
    }
}

std::filesystem::path tuning_path(const Device& device) {
    const std::filesystem::path folder = cache_folder();
    const std::string name = fingerprint(device.platform + '\n' + device.name) + ".json";
    return folder.empty() ? folder : folder / "tuning" / name;
}

TuningValues with_saved_values(TuningValues values, const std::filesystem::path& path,
                               const Device& device) {
    const UnnotedReads unnoted;
    const auto saved =
        nlohmann::json::parse(read_file(path, std::size_t{1} << 16U), nullptr, false);
    require(saved.is_object() && saved.contains("values") && saved["values"].is_object(),
            "it is damaged");
    require(saved.at("version") == tuning_format_version, "it has another format version");
    require(saved.at("driver") == to_utf8(device.driver), "it was made with another driver");
    require(saved.at("kernels") == kernels_fingerprint(), "it was made for other kernels");
    assign_all(values, saved);
    return values;
}

void apply_override(TuningValues& values, std::string_view term) {
    if (term == "cpu" || term == "gpu") {
        values = default_tuning(term == "cpu");
        return;
    }
    const std::vector<std::string_view> sides = split(term, '=');
    const std::optional<long long> value = parse_integer(sides.back());
    require(sides.size() == 2 && value, "POWERTRAIN_TUNING: '", term,
            "' is not cpu, gpu or ROW=VALUE");
    assign_candidate(values, sides.front(), *value);
}

} // namespace

TuningValues load_tuning(const Device& device, const std::function<void(std::string_view)>& warn) {
    TuningValues values = default_tuning(takes_cpu_tuning(device));
    apply_shipped(values, device);
    const std::filesystem::path path = tuning_path(device);
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) {
        try {
            values = with_saved_values(values, path, device);
        } catch (const std::exception& problem) {
            warn(concat("ignoring the tuning file ", path.string(), ": ", problem.what(),
                        "; run powertrain-bench --tune again, or delete it"));
        }
    }
    const std::string overrides = environment_variable("POWERTRAIN_TUNING");
    for (const std::string_view term : split(overrides, ',')) {
        if (!trim(term).empty()) {
            apply_override(values, trim(term));
        }
    }
    return values;
}

std::filesystem::path save_tuning(const Device& device, const TuningValues& values) {
    std::filesystem::path path = tuning_path(device);
    require(!path.empty(),
            "there is no cache folder to save the tuning in: set POWERTRAIN_CACHE_DIR");
    nlohmann::json saved{{"version", tuning_format_version},
                         {"device", to_utf8(device.name)},
                         {"driver", to_utf8(device.driver)},
                         {"kernels", kernels_fingerprint()},
                         {"values", nlohmann::json::object()}};
    for (const auto& [name, value] : values) {
        saved["values"][std::string(name)] = value;
    }
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    write_file(path, saved.dump(2) + '\n');
    return path;
}

} // namespace powertrain::runtime
