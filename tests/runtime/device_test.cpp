#include <powertrain/drivers.hpp>

#include "runtime/builtin_kernel.hpp"
#include "runtime/device_selector.hpp"
#include "runtime/tuning_file.hpp"
#include "support/testing.hpp"

namespace powertrain::test {
namespace {

std::vector<Device> mixed_machine() {
    std::vector<Device> devices;
    const auto add = [&](DeviceKind kind, const char* name, const char* vendor,
                         const char* platform) {
        Device& device = devices.emplace_back();
        device.kind = kind;
        device.name = name;
        device.vendor = vendor;
        device.platform = platform;
    };
    add(DeviceKind::cpu, "pthread-skylake", "GenuineIntel", "Portable Computing Language");
    add(DeviceKind::integrated_gpu, "gfx1036", "Advanced Micro Devices, Inc.", "ROCm");
    add(DeviceKind::discrete_gpu, "GeForce RTX 4090", "NVIDIA Corporation", "NVIDIA CUDA");
    add(DeviceKind::discrete_gpu, "GeForce RTX 4090", "NVIDIA Corporation", "NVIDIA CUDA");
    runtime::rank_devices(devices);
    return devices;
}

} // namespace

TEST_SUITE_BEGIN("runtime");

TEST_CASE("selectors pick by type, name and index") {
    const std::vector<Device> devices = mixed_machine();
    const auto place = [&](std::string_view selector) {
        return &runtime::select_device(devices, selector) - devices.data();
    };
    CHECK(devices[place("")].kind == DeviceKind::discrete_gpu);
    CHECK(devices[place("gpu:2")].kind == DeviceKind::integrated_gpu);
    CHECK(place("CPU") == 3);
    CHECK(place("pocl") == 3);
    CHECK(place("amd") == 2);
    CHECK(place("nViDiA:1") == 1);
    CHECK(place("gpu:rtx 4090:1") == 1);
    CHECK(place("4090") == 0);
    CHECK(place("3") == 3);
    for (const Device& device : devices) {
        CHECK(place(device.selector) == &device - devices.data());
    }
    for (const char* selector : {"cpu:1", "cpu:nvidia", "accelerator", "radeon"}) {
        CHECK(contains(error_of([&] { place(selector); }), "POWERTRAIN_DEVICE=gpu:2  gfx1036"));
    }
}

TEST_CASE("cards of different vendors rank by their lanes, not by their compute units") {
    const auto card = [](const char* name, const char* vendor, const char* platform, int units) {
        Device device;
        device.kind = DeviceKind::discrete_gpu;
        device.name = name;
        device.vendor = vendor;
        device.platform = platform;
        device.driver = "25.0.7";
        device.compute_units = units;
        return device;
    };
    std::vector devices{card("AMD Instinct", "AMD", "rusticl", 304),
                        card("Arc A380", "Intel(R) Corporation", "Intel(R) OpenCL Graphics", 128),
                        card("Radeon RX 7900 XTX (gfx1100)", "Advanced Micro Devices", "ROCm", 48),
                        card("RTX 4080", "NVIDIA Corporation", "NVIDIA CUDA", 76)};
    runtime::rank_devices(devices);
    CHECK(runtime::select_device(devices, "4080").selector == "gpu:0");
    CHECK(runtime::select_device(devices, "7900 xtx").selector == "gpu:1");
    CHECK(runtime::select_device(devices, "arc").selector == "gpu:2");
    CHECK(contains(known_fault(devices.back()), "Mesa before 26.1"));
}

TEST_CASE("an Intel GPU takes the shipped tuning") {
    const ScopedVariable no_overrides("POWERTRAIN_TUNING", "");
    Device device;
    device.kind = DeviceKind::integrated_gpu;
    const runtime::TuningValues plain = runtime::load_tuning(device, {});
    device.vendor = "Intel(R) Corporation";
    const runtime::TuningValues intel = runtime::load_tuning(device, {});
    CHECK(plain.at("sino.fbp.planes") > 1);
    CHECK(intel.at("sino.fbp.planes") == 1);
}

TEST_CASE("Mesa's CPU device takes a GPU's tuning, and other CPUs do not") {
    const ScopedVariable no_overrides("POWERTRAIN_TUNING", "");
    Device device;
    device.kind = DeviceKind::cpu;
    CHECK(runtime::load_tuning(device, {}).at("access.group") == 1);
    device.platform = "rusticl";
    CHECK(runtime::load_tuning(device, {}).at("access.group") > 1);
}

TEST_CASE("the devices command marks the device in use") {
    const Outcome listed = run_cli({"devices"});
    CHECK(listed.status == 0);
    CHECK(
        contains(listed.out, "* " + context().device().selector + "  " + context().device().name));

    const Outcome unmatched = run_cli({"devices"}, {.environment = {"POWERTRAIN_DEVICE=abacus"}});
    CHECK(unmatched.status == 1);
    CHECK(contains(unmatched.err, "'abacus'"));
    CHECK(contains(unmatched.err, context().device().name));
}

TEST_CASE("with no driver the error says what to install") {
    const TempFolder empty;
    const Outcome outcome = run_cli(
        {"devices"},
        {.environment = {"OCL_ICD_VENDORS=" + empty.path().string(), "OCL_ICD_FILENAMES="}});
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, "pocl-opencl-icd"));
}

TEST_CASE("a group shrinks to a device that allows only one dimension") {
    Device device;
    device.max_group = 128;
    device.max_group_extents = {128, 1, 1};
    const Range group = runtime::fit_group(device, {256, 4});
    CHECK(group.x == 128);
    CHECK(group.y == 1);
}

TEST_SUITE_END();

} // namespace powertrain::test
