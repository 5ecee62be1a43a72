#include "runtime/builtin_kernel.hpp"

#include <algorithm>
#include <memory_resource>

#include "runtime/built_program.hpp"
#include "runtime/context_state.hpp"
#include "runtime/driver_checks.hpp"
#include "runtime/driver_quirks.hpp"
#include "runtime/kernel_sources.hpp"
#include "support/require.hpp"

namespace powertrain::runtime {
namespace {

Range halved(Range group) {
    (group.y > 1 ? group.y : group.x) /= 2;
    return group;
}

std::string preamble(const Device& device, const Defines& defines, const Range& group) {
    std::string text = concat("#define GROUP_X ", group.x, "\n#define GROUP_Y ", group.y,
                              "\n#define TARGET_PTX ", ptx_capability(device), '\n');
    for (const Define& define : defines.all()) {
        text += concat("#define ", define.name, ' ',
                       define.word != nullptr ? define.word : std::to_string(define.number), '\n');
    }
    return text;
}

std::string build_options(const Device& device, const Defines& defines) {
    for (const Define& define : defines.all()) {
        if (define.name == std::string_view("MAX_REGISTERS") && targets_ptx(device)) {
            return concat(build_options(device, {}), " -cl-nv-maxrregcount=", define.number);
        }
    }
    // -w: some drivers print a count of warnings on the caller's standard error.
    // Oclgrind aborts on the hints that inlining a restrict pointer leaves.
    return concat("-cl-std=CL1.2 -w", is_simulator(device) ? " -Drestrict=" : "");
}

Kernel build_to_fit(const Context& context, std::string_view file, std::string_view name,
                    const Defines& defines, Range group) {
    const Device& device = context.device();
    const std::string source = expanded_source(file);
    for (group = fit_group(device, group);; group = halved(group)) {
        const Kernel kernel =
            context
                .program(preamble(device, defines, group) + source, build_options(device, defines))
                .kernel(name);
        const BuiltKernel& built = Access::built(kernel);
        const std::size_t items = group.x * group.y;
        // NVIDIA reports 256 for every kernel, but compiles to fit the size that one requires.
        if ((items <= built.max_group || targets_ptx(device)) &&
            built.local_memory <= device.local_memory) {
            built.ours = true;
            return kernel.with_group(group);
        }
        if (items == 1) {
            throw DeviceError(concat("kernel ", name, " needs ", format_bytes(built.local_memory),
                                     " of local memory, and ", device.name, " has ",
                                     format_bytes(device.local_memory)));
        }
    }
}

} // namespace

Define::Define(const char* macro, DType dtype) : name(macro) {
    constexpr std::array types{"uchar", "char", "ushort", "short", "uint",  "int",
                               "ulong", "long", "half",   "float", "double"};
    word = types[static_cast<std::size_t>(dtype)];
}

Defines::Defines(std::initializer_list<Define> defines) {
    for (const Define& define : defines) {
        add(define);
    }
}

Defines& Defines::add(const Define& define) {
    defines_.at(count_++) = define;
    return *this;
}

Range fit_group(const Device& device, Range group) {
    while (group.x > device.max_group_extents[0]) {
        group.x /= 2;
    }
    while (group.y > device.max_group_extents[1] || group.x * group.y > device.max_group) {
        group = halved(group);
    }
    return group;
}

Kernel builtin_kernel(const Context& context, std::string_view file, std::string_view name,
                      const Defines& defines, const Range& group) {
    std::array<char, 2048> storage; // Keeps the key off the heap.
    std::pmr::monotonic_buffer_resource stack(storage.data(), storage.size());
    std::pmr::string key(&stack);
    key.reserve(storage.size() / 2);
    const auto add_bytes = [&](const auto& value) {
        key.append(reinterpret_cast<const char*>(&value), sizeof value);
    };
    key.append(name).append(1, ' ').append(file);
    add_bytes(group);
    for (const Define& define : defines.all()) {
        key.append(define.name).append(1, ' ').append(define.word != nullptr ? define.word : "");
        add_bytes(define.number);
    }

    ContextState& state = Access::state(context);
    std::unique_lock lock(state.mutex);
    if (const auto known = state.builtin_kernels.find(std::string_view(key));
        known != state.builtin_kernels.end()) {
        return known->second;
    }
    lock.unlock();
    require_sound_driver(context, file);
    const Kernel kernel = build_to_fit(context, file, name, defines, group);
    lock.lock();
    return state.builtin_kernels.emplace(key, kernel).first->second;
}

} // namespace powertrain::runtime
