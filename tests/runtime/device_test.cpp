#include "runtime/builtin_kernel.hpp"
#include "runtime/device_selector.hpp"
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
