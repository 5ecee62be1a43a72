#include "support/testing.hpp"

#include <cstdio>

#include <powertrain/version.hpp>

#include "cuda/card.hpp"
#include "support/features.hpp"
#include "support/text.hpp"

namespace powertrain::test {
namespace {

struct Run {
    std::optional<Context> context;
    std::string current_case;
    bool current_skipped = false;
    int passed = 0;
    int failed = 0;
    int skipped = 0;
};

/// Lives in main, so that the Context is gone before static destruction.
Run* current_run = nullptr;

bool skip_unless(bool condition, const std::string& reason) {
    if (!condition && !current_run->current_skipped) {
        std::printf("skipped: %s (%s)\n", current_run->current_case.c_str(), reason.c_str());
        current_run->current_skipped = true;
    }
    return condition;
}

/// Counts cases, since doctest has no skipping at run time.
struct Tally : doctest::IReporter {
    explicit Tally(const doctest::ContextOptions& /*options*/) {}

    void test_case_start(const doctest::TestCaseData& data) override {
        current_run->current_case = data.m_name;
        current_run->current_skipped = false;
    }

    void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
        Run& run = *current_run;
        ++(!stats.testCaseSuccess ? run.failed : run.current_skipped ? run.skipped : run.passed);
    }

    void report_query(const doctest::QueryData&) override {}
    void test_run_start() override {}
    void test_run_end(const doctest::TestRunStats&) override {}
    void test_case_reenter(const doctest::TestCaseData&) override {}
    void test_case_exception(const doctest::TestCaseException&) override {}
    void subcase_start(const doctest::SubcaseSignature&) override {}
    void subcase_end() override {}
    void log_assert(const doctest::AssertData&) override {}
    void log_message(const doctest::MessageData&) override {}
    void test_case_skipped(const doctest::TestCaseData&) override {}
};

std::filesystem::path source_folder() {
    const std::string chosen = environment_variable("POWERTRAIN_SOURCE_DIR");
    if (!chosen.empty()) {
        return std::filesystem::absolute(chosen);
    }
    // The compiler was given this file's path from the build folder, where the program is.
    const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
    return (program.parent_path() / __FILE__ / "../../..").lexically_normal();
}

} // namespace

REGISTER_LISTENER("tally", 1, Tally);

const Context& context() {
    if (!current_run->context) {
        const Device& device = current_run->context.emplace().device();
        std::printf("device: %s (%s)\n", device.name.c_str(), device.platform.c_str());
    }
    return *current_run->context;
}

bool needs_cuda() {
    bool usable = false;
    if constexpr (features::cuda) {
        usable = cuda::select_card(context().device().name);
    }
    return skip_unless(usable, "needs an NVIDIA card");
}

bool needs_feature(const std::string& name) {
    return skip_unless(has_feature(name), "needs the feature " + name);
}

std::optional<std::filesystem::path> shared_file(const std::string& relative) {
    const std::filesystem::path chosen = environment_variable("POWERTRAIN_SHARED_DIR");
    const std::filesystem::path path =
        std::filesystem::absolute(chosen.empty() ? source_folder() / ".." / "shared" : chosen) /
        relative;
    const bool present = skip_unless(std::filesystem::exists(path), "needs the sample " + relative);
    return present ? std::optional(path) : std::nullopt;
}

std::filesystem::path test_file(const std::string& relative) {
    return source_folder() / "tests" / relative;
}

} // namespace powertrain::test

int main(int argc, char** argv) {
    powertrain::test::Run run;
    powertrain::test::current_run = &run;
    const int status = doctest::Context(argc, argv).run();
    if (run.passed + run.failed + run.skipped != 0) {
        std::printf("%d skipped\n%d passed, %d failed\n", run.skipped, run.passed, run.failed);
    }
    return status;
}
