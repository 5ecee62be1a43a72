#include <powertrain/program.hpp>

#include "runtime/built_program.hpp"
#include "runtime/context_state.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/driver_quirks.hpp"
#include "runtime/pocl.hpp"
#include "support/fingerprint.hpp"
#include "support/os/signals.hpp"
#include "support/output_file.hpp"
#include "support/require.hpp"

namespace powertrain {
namespace runtime {
namespace {

std::string build_log(const cl::Program& program, const cl::Device& device) {
    std::string log;
    program.getBuildInfo(device, CL_PROGRAM_BUILD_LOG, &log);
    return std::string(trim(log));
}

/// Empty if the driver gives none.
std::string binary_of(const cl::Program& program, const cl::Device& device) {
    const auto devices = program.getInfo<CL_PROGRAM_DEVICES>();
    const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
    for (std::size_t index = 0; index < std::min(devices.size(), binaries.size()); ++index) {
        if (devices[index]() == device()) {
            return {binaries[index].begin(), binaries[index].end()};
        }
    }
    return {};
}

/// A null program if the driver will not have the binary.
cl::Program from_binary(const Queue& queue, const cl::Device& device, const std::string& binary,
                        const std::string& options) {
    if (queue.device.platform == pocl_platform) {
        mend_pocl_cache(binary);
    }
    cl_int status = CL_SUCCESS;
    const cl::Program program(queue.context, {device}, {{binary.begin(), binary.end()}}, nullptr,
                              &status);
    const bool usable =
        status == CL_SUCCESS && program.build({device}, options.c_str()) == CL_SUCCESS;
    return usable ? program : cl::Program();
}

cl::Program from_source(const Queue& queue, const cl::Device& device, const std::string& source,
                        const std::string& options) {
    if (queue.device.platform == pocl_platform) {
        mend_pocl_cache();
    }
    cl_int status = CL_SUCCESS;
    cl::Program program(queue.context, source, false, &status);
    check(status, "create a program");
    status = program.build({device}, options.c_str());
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        const std::string log = build_log(program, device);
        const char* const remedy =
            log.find("unknown target CPU") == std::string::npos
                ? ""
                : "\nThe driver is older than this CPU. Install a newer PoCL: pocl-opencl-icd on "
                  "Debian and Ubuntu, or pocl-cpu from conda-forge";
        throw DeviceError(concat("a program does not build for ", queue.device.name,
                                 " (CL_BUILD_PROGRAM_FAILURE):\n", log, remedy),
                          status);
    }
    check(status, concat("build a program with the options '", options, '\''));
    return program;
}

/// Leaves the source, and NVIDIA's PTX and register counts, where offline tools can read them.
cl::Program build_and_dump(const Queue& queue, const cl::Device& device, const std::string& source,
                           const std::string& options, const std::filesystem::path& folder) {
    const bool ptx = targets_ptx(queue.device);
    cl::Program program =
        from_source(queue, device, source, ptx ? options + " -cl-nv-verbose" : options);
    std::string names;
    program.getInfo(CL_PROGRAM_KERNEL_NAMES, &names);
    const std::string stem = concat(trim(split(names, ';').front()), '-', fingerprint(source));
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    write_file(folder / (stem + ".cl"), source);
    if (ptx) {
        write_file(folder / (stem + ".ptx"), binary_of(program, device));
        write_file(folder / (stem + ".log"), build_log(program, device));
    }
    return program;
}

/// Whether the driver may read files by itself, which no cache's key covers.
bool reads_other_files(std::string_view source, std::string_view options) {
    // The text without its blanks, block comments and continued lines, which a directive may hold.
    std::string dense;
    for (std::size_t at = 0; at < source.size(); ++at) {
        const std::size_t comment_end =
            source.substr(at, 2) == "/*" && (dense.ends_with('#') || dense.ends_with("%:"))
                ? source.find("*/", at + 2)
                : std::string_view::npos;
        if (comment_end != std::string_view::npos) {
            at = comment_end + 1;
        } else if (static_cast<unsigned char>(source[at]) > ' ' && source[at] != '\\') {
            dense += source[at];
        }
    }
    const auto holds = [&](std::string_view word) { return dense.find(word) != std::string::npos; };
    return holds("#include") || holds("%:include") || holds("#import") || holds("__has_include") ||
           options.find("-include") != std::string_view::npos ||
           options.find("-imacros") != std::string_view::npos;
}

cl::Program build_or_load(const Queue& queue, const cl::Device& device, const std::string& source,
                          const std::string& options) {
    if (const std::string folder = environment_variable("POWERTRAIN_DUMP_DIR"); !folder.empty()) {
        return build_and_dump(queue, device, source, options, folder);
    }
    if (reads_other_files(source, options)) {
        return from_source(queue, device, source, options);
    }
    const std::string key = join({queue.device.platform, queue.device.name, queue.device.driver,
                                  device.getInfo<CL_DEVICE_VERSION>(), options, source},
                                 "\n");
    if (const std::optional<std::string> binary = load_cached(key)) {
        if (cl::Program program = from_binary(queue, device, *binary, options);
            program() != nullptr) {
            return program;
        }
    }
    cl::Program program = from_source(queue, device, source, options);
    store_cached(key, [&] { return binary_of(program, device); });
    return program;
}

std::shared_ptr<BuiltKernel> describe_kernel(const std::shared_ptr<Queue>& queue,
                                             const cl::Device& device, const cl::Kernel& handle) {
    constexpr std::string_view action = "inspect a kernel";
    auto kernel = std::make_shared<BuiltKernel>();
    cl_uint parameters = 0;
    cl_ulong local_memory = 0;
    std::array<std::size_t, 3> group{};
    check(handle.getInfo(CL_KERNEL_FUNCTION_NAME, &kernel->name), action);
    check(handle.getInfo(CL_KERNEL_NUM_ARGS, &parameters), action);
    check(handle.getWorkGroupInfo(device, CL_KERNEL_WORK_GROUP_SIZE, &kernel->max_group), action);
    check(handle.getWorkGroupInfo(device, CL_KERNEL_LOCAL_MEM_SIZE, &local_memory), action);
    check(handle.getWorkGroupInfo(device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, &group), action);
    kernel->queue = queue;
    kernel->handle = handle;
    kernel->name = std::string(trim(kernel->name));
    kernel->parameters = parameters;
    kernel->local_memory = local_memory;
    kernel->required_group = {group[0], group[1], group[2]};
    return kernel;
}

std::shared_ptr<BuiltProgram> build_program(const std::shared_ptr<Queue>& queue,
                                            const std::string& source, const std::string& options) {
    const cl::Device device(queue->device.id, true);
    const os::HostHandlersKept handlers;
    cl::Program program = build_or_load(*queue, device, source, options);
    std::vector<cl::Kernel> handles;
    check(program.createKernels(&handles), "create a program's kernels");
    auto built = std::make_shared<BuiltProgram>();
    for (const cl::Kernel& handle : handles) {
        const std::shared_ptr<BuiltKernel> kernel = describe_kernel(queue, device, handle);
        built->kernels[kernel->name] = kernel;
    }
    return built;
}

} // namespace
} // namespace runtime

Program Context::program(std::string_view source, std::string_view options) const {
    require(!source.empty(), "program: the source is empty");
    const std::string key = concat(options, '\0', source);
    const std::lock_guard lock(state_->program_mutex);
    auto known = state_->programs.find(key);
    if (known == state_->programs.end()) {
        auto built =
            runtime::build_program(state_->queue, std::string(source), std::string(options));
        if (runtime::reads_other_files(source, options)) {
            return runtime::Access::program(std::move(built));
        }
        known = state_->programs.emplace(key, std::move(built)).first;
    }
    return runtime::Access::program(known->second);
}

Kernel Program::kernel(std::string_view name) const {
    const auto found = built_->kernels.find(name);
    if (found == built_->kernels.end()) {
        std::vector<std::string> names;
        for (const auto& [known, kernel] : built_->kernels) {
            names.push_back(known);
        }
        refuse("the program has no kernel '", name, "'; it has: ", join(names, ", "));
    }
    return runtime::Access::kernel(found->second, found->second->required_group);
}

} // namespace powertrain
