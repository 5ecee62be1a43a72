#include <cstdio>

#include <powertrain/context.hpp>
#include <powertrain/drivers.hpp>
#include <powertrain/version.hpp>

#include "cli/commands.hpp"
#include "reference/cases/case.hpp"
#include "support/os/process.hpp"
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
        if (const std::string fault = known_fault(device); !fault.empty()) {
            std::puts(concat("      cannot be used: ", fault).c_str());
        } else if (!is_tested_driver(device)) {
            std::puts(
                "      an untested driver: each family is checked on it before its first use");
        }
    }
    for (const std::string& problem : driver_problems()) {
        std::puts(concat("! ", problem).c_str());
    }
    std::puts("* is the one in use. Set POWERTRAIN_DEVICE to a selector such as cpu:0, or to part "
              "of a name.");
}

struct SelftestRequest {
    std::string filter;
    bool light = false;
};

bool passes(const Context& context, const std::string& name, const reference::Variant& variant) {
    const Stopwatch stopwatch;
    try {
        reference::check_variant(context, variant);
        std::printf("ok      %-60s %6.0f ms\n", name.c_str(), stopwatch.milliseconds());
        return true;
    } catch (const std::exception& error) {
        std::printf("FAILED  %s: %s\n", name.c_str(), error.what());
        return false;
    }
}

void run_selftest(const SelftestRequest& request) {
    os::set_environment_variable("POWERTRAIN_CHECK_DRIVER",
                                 "never"); // This is that check, in full.
    const Context context;
    const std::string& filter = request.filter;
    std::puts(concat("powertrain ", version(), " self-test").c_str());
    print_device(context.device(), false);
    std::size_t passed = 0;
    std::size_t failed = 0;
    for (const reference::Case& operation : reference::all_cases()) {
        for (const reference::Variant& variant : operation.to_test) {
            const std::string name(trim(concat(operation.operation, ' ', variant.name)));
            if (name.find(filter) != std::string::npos && !(request.light && variant.heavy)) {
                ++(passes(context, name, variant) ? passed : failed);
                std::fflush(stdout); // Should a driver crash, the report still shows where.
            }
        }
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

    const auto request = std::make_shared<SelftestRequest>();
    Command selftest = root.subcommand("selftest", "Check every kernel on this device");
    selftest.value("--filter", "TEXT", request->filter, "Only the checks with this in their name");
    selftest.flag("--light", request->light, "Leave out the larger shapes, for a simulator");
    selftest.on_run([request] { run_selftest(*request); });
}

} // namespace powertrain::cli
