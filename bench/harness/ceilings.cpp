#include "harness/ceilings.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <powertrain/version.hpp>

#include "reference/compare.hpp"
#include "reference/random.hpp"
#include "runtime/profiling.hpp"
#include "support/parallel.hpp"

namespace powertrain::bench {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr StopRule ceiling_rule{.enough = 7, .settle_ms = 100, .limit_ms = 1000};
constexpr StopRule launch_rule{.enough = 50, .settle_ms = 0, .limit_ms = 1000};

constexpr std::string_view ceiling_kernels = R"(
    __kernel void copy(__global const uint4* source, __global uint4* target) {
        target[get_global_id(0)] = source[get_global_id(0)];
    }
    __kernel void idle(__global uint* unused) {})";

double rate_of(const Context& context, std::size_t bytes, const std::function<void()>& work) {
    const Timing timing =
        sample(ceiling_rule, [&] { return runtime::time_on_device(context, work).milliseconds; });
    return static_cast<double>(bytes) / timing.median * 1e-6;
}

double memcpy_rate(std::size_t blocks) {
    const HostArray source = reference::random_array(DType::u8, {blocks, mebibyte}, 2);
    const HostArray target = HostArray::zeros(DType::u8, source.shape());
    const std::size_t threads = host_threads();
    const auto copy_share = [&](std::size_t thread) {
        const std::size_t begin = source.bytes() * thread / threads;
        std::memcpy(target.values<std::uint8_t>().data() + begin,
                    source.values<std::uint8_t>().data() + begin,
                    source.bytes() * (thread + 1) / threads - begin);
    };
    const Timing timing = sample(ceiling_rule, [&] {
        return host_milliseconds([&] { parallel_for(threads, copy_share); });
    });
    return static_cast<double>(source.bytes()) / timing.median * 1e-6;
}

} // namespace

Report measure_ceilings(const Setting& setting) {
    const Context& context = setting.context;
    const Device& device = context.device();
    Report report;
    report.device = device.name;
    report.platform = device.platform;
    report.driver = device.driver;
    report.version = version();
    report.quick = setting.quick;
    report.shares_host_memory = device.shares_host_memory;
    report.memcpy_gbps = memcpy_rate(setting.quick ? 128 : 1024);

    const std::size_t blocks = setting.fit(setting.quick ? 256 : 1024, 2 * mebibyte, mebibyte);
    const Array source = context.empty(DType::u8, {blocks, mebibyte});
    const Array target = context.empty(DType::u8, source.shape());
    const std::size_t host_blocks = std::min<std::size_t>(blocks, setting.quick ? 64 : 256);
    const HostArray host = context.pinned(DType::u8, {host_blocks, mebibyte});
    copy_into(reference::random_array(DType::u8, host.shape(), 1), host);
    for (std::size_t first = 0; first < blocks; first += host_blocks) {
        const std::size_t count = std::min(host_blocks, blocks - first);
        source.slice(0, first, first + count).upload(host.slice(0, 0, count));
    }
    report.upload_gbps =
        rate_of(context, host.bytes(), [&] { source.slice(0, 0, host_blocks).upload(host); });

    // The ceiling is the faster way to copy: a CPU's driver uses one core, where a kernel uses all.
    const Program program = context.program(ceiling_kernels);
    const Kernel copy = program.kernel("copy").with_group(
        std::min<std::size_t>(256, std::bit_floor(device.max_group_extents[0])));
    const double by_kernel =
        rate_of(context, 2 * source.bytes(), [&] { copy(source.bytes() / 16, source, target); });
    reference::require_match("copy", target.select(0, blocks - 1).download(),
                             host.select(0, (blocks - 1) % host_blocks));
    const double by_driver =
        rate_of(context, 2 * source.bytes(), [&] { copy_into(context, source, target); });
    report.copy_gbps = std::max(by_kernel, by_driver);

    const Kernel idle = program.kernel("idle").with_group(1);
    report.launch_us = 1e3 * sample(launch_rule, [&] {
                                 context.finish();
                                 return host_milliseconds([&] { idle(1, target); });
                             }).median;
    report.empty_kernel_us =
        1e3 * sample(launch_rule, [&] {
                  return runtime::time_on_device(context, [&] { idle(1, target); }).milliseconds;
              }).median;
    return report;
}

} // namespace powertrain::bench
