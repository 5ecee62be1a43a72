#include <cstdio>

#include <powertrain/context.hpp>
#include <powertrain/version.hpp>

#include "cli/commands.hpp"
#include "selftest/checks.hpp"
#include "support/require.hpp"
#include "support/stopwatch.hpp"

namespace powertrain::cli {
namespace {

void print_device(const Device& device, bool marked) {
    std::puts(concat(marked ? "* " : "  ", device.selector, "  ", device.name, "\n      ",
                     name_of(device.kind), " by ", device.vendor, ", on ", device.platform,
                     ", driver ", device.driver, "\n      ", device.compute_units,
                     " compute units, ", format_bytes(device.memory), " memory (",
                     format_bytes(device.max_allocation), " per array), ",
                     format_bytes(device.local_memory), " local, groups of ", device.max_group)
                  .c_str());
}

void print_devices() {
    const Device chosen = find_device();
    for (const Device& device : list_devices()) {
        print_device(device, device.id == chosen.id);
    }
    std::puts("* is the one in use. Set POWERTRAIN_DEVICE to a selector such as cpu:0, or to part "
              "of a name.");
}

void run_selftest(const std::string& filter) {
    const Context context;
    std::puts(concat("powertrain ", version(), " self-test").c_str());
    print_device(context.device(), false);
    std::size_t passed = 0;
    std::size_t failed = 0;
    for (const selftest::Check& check : selftest::all_checks()) {
        if (check.name.find(filter) == std::string::npos) {
            continue;
        }
        const Stopwatch stopwatch;
        try {
            check.run(context);
            context.finish();
            ++passed;
            std::printf("ok      %-44s %6.0f ms\n", check.name.c_str(), stopwatch.milliseconds());
        } catch (const std::exception& error) {
            ++failed;
            std::printf("FAILED  %s: %s\n", check.name.c_str(), error.what());
        }
        std::fflush(stdout); // Should a driver crash, the report still shows where.
    }
    require(passed + failed != 0, "selftest: no check has '", filter, "' in its name");
    std::printf("%zu passed, %zu failed\n", passed, failed);
    if (failed != 0) {
        throw Error("selftest: this device gave wrong results; please report the lines above");
    }
}

} // namespace

void add_device_commands(Command root) {
    root.subcommand("devices", "List the OpenCL devices and how to select each")
        .on_run(print_devices);

    const auto filter = std::make_shared<std::string>();
    Command selftest = root.subcommand("selftest", "Check every kernel on this device");
    selftest.value("--filter", "TEXT", *filter, "Only the checks with this in their name");
    selftest.on_run([filter] { run_selftest(*filter); });
}

} // namespace powertrain::cli
