#include <nlohmann/json.hpp>

#include <powertrain/io/npy.hpp>

#include "support/input_file.hpp"
#include "support/testing.hpp"

namespace powertrain::test {
namespace {

/// What is wrong with the case's outcome, or "".
std::string golden_fault(const std::filesystem::path& folder, const nlohmann::json& golden) {
    const TempFolder scratch;
    auto arguments = golden.at("args").get<std::vector<std::string>>();
    for (std::string& word : arguments) {
        if (const std::size_t found = word.find("{out}"); found != std::string::npos) {
            word.replace(found, 5, scratch / "out");
        }
    }
    const Outcome outcome = run_cli(arguments, {.folder = folder});
    if (golden.value("error", false)) {
        const bool refused = outcome.status > 0 && !outcome.err.empty() && scratch.names().empty();
        return refused ? "" : "expected a message and no output";
    }
    if (outcome.status != 0) {
        return "status " + std::to_string(outcome.status) + ": " + outcome.err;
    }
    return mismatch(io::read_npy(scratch / "out.npy"),
                    io::read_npy(folder / golden.at("expect").get<std::string>()),
                    {golden.at("atol"), golden.at("rtol"), golden.value("min_equal", 1.0)});
}

} // namespace

void check_goldens(const std::filesystem::path& folder) {
    const auto cases = nlohmann::json::parse(read_file(folder / "cases.json", SIZE_MAX));
    REQUIRE(!cases.empty());
    for (const nlohmann::json& golden : cases) {
        INFO("golden case ", golden.at("name").get<std::string>());
        CHECK(golden_fault(folder, golden) == "");
    }
}

} // namespace powertrain::test
