#include "runtime/driver_checks.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <powertrain/drivers.hpp>
#include <powertrain/version.hpp>

#include "runtime/context_state.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/driver_quirks.hpp"
#include "runtime/kernel_sources.hpp"
#include "runtime/queue.hpp"
#include "support/family_checks.hpp"
#include "support/require.hpp"

namespace powertrain {
namespace runtime {
namespace {

struct TestedDriver {
    std::string_view platform;
    /// What the driver's version starts with.
    std::string_view version;
    bool cpu;
};

/// The rows of docs/devices.md that every change is run on.
constexpr std::array<TestedDriver, 3> tested_drivers{{
    {"NVIDIA CUDA", "580.", false},
    {pocl_platform, "3.1", true},
    {"Intel(R) OpenCL", "202", true},
}};

constexpr std::string_view right_verdict = "right";

/// While one lives, this thread's new Contexts are not checked: a case may make its own, whose
/// check would run that case again.
struct CheckUnderWay {
    CheckUnderWay() { ++count; }
    CheckUnderWay(const CheckUnderWay&) = delete;
    CheckUnderWay& operator=(const CheckUnderWay&) = delete;
    ~CheckUnderWay() { --count; }

    static inline thread_local int count = 0;
};

/// The first two numbers in a text such as "OpenCL C 1.2"; 0 where there is none.
std::pair<long long, long long> version_in(std::string_view text) {
    std::array<long long, 2> numbers{};
    for (long long& number : numbers) {
        text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
        const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
        number = parse_integer(digits).value_or(0);
        text.remove_prefix(digits.size());
    }
    return {numbers[0], numbers[1]};
}

std::string driver_name(const Device& device) {
    return concat("the driver of ", device.name, " (", device.platform, ' ', device.driver, ')');
}

/// "always", "never" or "".
std::string driver_check_setting() {
    std::string setting = environment_variable("POWERTRAIN_CHECK_DRIVER");
    require(setting.empty() || setting == "always" || setting == "never",
            "POWERTRAIN_CHECK_DRIVER: '", setting, "' is not always or never");
    return setting;
}

std::string verdict_key(const Device& device, std::string_view family,
                        const std::map<std::string_view, std::size_t>& tuning) {
    std::string key = concat("verdict ", family, ' ', version(), ' ', kernels_fingerprint(), '\n',
                             driver_name(device), environment_variable("POWERTRAIN_KERNEL_DIR"),
                             environment_variable("POWERTRAIN_LIMITS"));
    for (const auto& [row, value] : tuning) {
        key += concat('\n', row, '=', value);
    }
    return key;
}

std::string verdict_on(const Context& context, std::string_view family) {
    ContextState& state = Access::state(context);
    const Device& device = context.device();
    std::unique_lock lock(state.mutex);
    const auto tuning = state.tuning;
    lock.unlock();
    const std::string key = verdict_key(device, family, tuning);
    if (std::optional<std::string> cached = load_cached(key)) {
        return *cached;
    }
    context.warn(concat(driver_name(device), " is not among the tested ones, so the ", family,
                        " kernels are being checked on it, once"));
    const CheckUnderWay under_way;
    // A Context of its own keeps the checks off the caller's queue, memory and clock.
    const auto apart = std::make_shared<ContextState>(
        open_queue(device, 0), ContextOptions{.on_warning = [](std::string_view /*message*/) {}});
    apart->tuning = tuning;
    const std::string wrong = first_wrong_case(Access::context(apart), family);
    std::string verdict = wrong.empty() ? std::string(right_verdict) : wrong;
    store_cached(key, [&] { return verdict; });
    return verdict;
}

} // namespace

bool needs_driver_checks(const Device& device) {
    if (const std::string fault = known_fault(device); !fault.empty()) {
        throw DeviceError(concat(driver_name(device), " cannot be used: ", fault));
    }
    const std::string setting = driver_check_setting();
    return CheckUnderWay::count == 0 &&
           (setting.empty() ? !is_tested_driver(device) : setting == "always");
}

void require_sound_driver(const Context& context, std::string_view file) {
    ContextState& state = Access::state(context);
    if (!state.checks_driver) {
        return;
    }
    const std::string_view family = family_of_kernel(file);
    const std::lock_guard lock(state.verdict_mutex);
    std::string& verdict = state.verdicts[family];
    if (verdict.empty()) {
        verdict = verdict_on(context, family);
    }
    if (verdict != right_verdict) {
        throw DeviceError(concat(driver_name(context.device()), " gives wrong results in the ",
                                 family, " kernels (", verdict,
                                 "). Update it, or choose another device with POWERTRAIN_DEVICE; "
                                 "and please report what 'powertrain selftest' prints"));
    }
}

} // namespace runtime

std::string known_fault(const Device& device) {
    std::string language;
    if (cl::Device(device.id, true).getInfo(CL_DEVICE_OPENCL_C_VERSION, &language) == CL_SUCCESS &&
        runtime::version_in(language) < std::pair(1LL, 2LL)) {
        return concat("it has ", trim(language),
                      ", and 1.2 is needed; install the vendor's own driver");
    }
    if (device.platform == "rusticl" && runtime::version_in(device.driver) < std::pair(26LL, 1LL) &&
        runtime::driver_check_setting() != "never") {
        return "Mesa before 26.1 miscompiles arrays of structures; install a newer Mesa "
               "(Debian 13: from trixie-backports) or the vendor's own driver";
    }
    return "";
}

bool is_tested_driver(const Device& device) {
#ifdef __x86_64__
    const auto matches = [&](const runtime::TestedDriver& tested) {
        return device.platform == tested.platform && device.driver.starts_with(tested.version) &&
               (device.kind == DeviceKind::cpu) == tested.cpu;
    };
    if (std::any_of(runtime::tested_drivers.begin(), runtime::tested_drivers.end(), matches)) {
        return true;
    }
#endif
    return runtime::is_simulator(device);
}

} // namespace powertrain
