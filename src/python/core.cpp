#include <powertrain/drivers.hpp>
#include <powertrain/io/npy.hpp>
#include <powertrain/io/picture.hpp>
#include <powertrain/version.hpp>

#include "python/binding.hpp"
#include "support/input_file.hpp"
#include "support/pending_path.hpp"

namespace powertrain::python {

/// A kernel argument that owns its value: an array, else plain bytes, else local memory.
struct LaunchArgument {
    std::optional<Array> array;
    bool with_offset = false;
    std::vector<std::uint8_t> value;
    std::size_t local_bytes = 0;
};

struct ArrayInfo {
    DType dtype;
    Shape shape;
    std::vector<std::ptrdiff_t> strides;
    std::size_t offset;
};

POWERTRAIN_HANDLE(Program, "a Program");
POWERTRAIN_HANDLE(Kernel, "a Kernel");
POWERTRAIN_ENUM(DeviceKind, discrete_gpu, integrated_gpu, accelerator, cpu);
POWERTRAIN_RECORD(Device, kind, name, vendor, platform, driver, selector, compute_units, memory,
                  max_allocation, local_memory, max_group, max_group_extents);
POWERTRAIN_OPTIONS(io::PictureOptions, rgb8, background);
POWERTRAIN_RECORD(MemoryUsage, in_use, idle, allocations);
POWERTRAIN_RECORD(LaunchArgument, array, with_offset, value, local_bytes);
POWERTRAIN_RECORD(ArrayInfo, dtype, shape, strides, offset);

template <> struct Converter<Range> {
    static Range from(nb::handle value) {
        auto counts = from_python<Shape>(value);
        if (counts.rank() == 0 || counts.rank() > 3) {
            throw_unexpected("one to three counts", value);
        }
        while (counts.rank() < 3) {
            counts.push_back(1);
        }
        return {counts[0], counts[1], counts[2]};
    }
};

namespace {

template <class Pointer> Pointer from_address(std::uintptr_t address) {
    return reinterpret_cast<Pointer>(address); // NOLINT(performance-no-int-to-ptr)
}

std::uintptr_t address_of(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

void launch(const Kernel& kernel, const Range& items, const std::vector<LaunchArgument>& given) {
    std::vector<KernelArgument> arguments;
    for (const LaunchArgument& source : given) {
        KernelArgument& argument = arguments.emplace_back(LocalMemory{source.local_bytes});
        if (source.array) {
            argument.array = &*source.array;
            argument.with_offset = source.with_offset;
        } else if (!source.value.empty()) {
            argument.value = source.value.data();
            argument.bytes = source.value.size();
        }
    }
    kernel.launch(items, arguments);
}

ArrayInfo describe_array(const Array& array) {
    const auto* const strides = array.strides().data();
    return {array.dtype(), array.shape(), {strides, strides + array.rank()}, array.offset()};
}

/// Puts a .npy file that Python writes under the rule on outputs.
void write_npy_by(const std::filesystem::path& path,
                  const std::function<void(const std::filesystem::path&)>& write,
                  const io::WriteOptions& options) {
    const JobFiles job(options.overwrite);
    PendingPath pending(path, [](const std::filesystem::path& existing) {
        std::string magic(6, '\0');
        InputFile(existing).read_at(0, magic.data(), magic.size());
        return magic == "\223NUMPY" ? "" : "is not a .npy file";
    });
    write(pending.path());
    pending.commit();
}

void bind_devices(nb::module_& module) {
    expose(module, "list_devices", [] {
        start_opencl();
        return list_devices();
    });
    expose(module, "find_device", [](std::string_view selector) {
        start_opencl();
        return find_device(selector);
    });
    expose(module, "driver_problems", [] {
        start_opencl();
        return driver_problems();
    });
    expose(module, "known_fault", [](std::string_view selector) {
        start_opencl();
        return known_fault(find_device(selector));
    });
    expose(module, "is_tested_driver", is_tested_driver);
    expose(module, "open_context", [](const std::string& device) {
        start_opencl();
        return Context(ContextOptions{.device = device, .on_warning = queue_warning});
    });
    expose(module, "adopt", [](std::uintptr_t queue) {
        start_opencl();
        return Context::adopt(from_address<cl_command_queue>(queue), {.on_warning = queue_warning});
    });
}

void bind_context(nb::module_& module) {
    expose(module, "device", &Context::device);
    expose(module, "empty", &Context::empty);
    expose(module, "zeros", &Context::zeros);
    expose(module, "pinned", &Context::pinned);
    expose(module, "finish", &Context::finish);
    expose(module, "memory_usage", &Context::memory_usage);
    expose(module, "trim", &Context::trim);
    expose(module, "program", &Context::program);
    expose(module, "queue", [](const Context& context) { return address_of(context.queue()); });
    expose(module, "upload",
           [](const Context& context, const HostView& source) { return context.upload(source); });
    expose(module, "wrap",
           [](const Context& context, std::uintptr_t buffer, DType dtype, const Shape& shape,
              std::size_t offset) {
               return context.wrap(from_address<cl_mem>(buffer), {dtype, shape}, offset);
           });
    expose(module, "kernel", &Program::kernel);
    expose(module, "with_group", &Kernel::with_group);
    expose(module, "launch", launch);
}

void bind_array(nb::module_& module) {
    expose(module, "describe_array", describe_array);
    expose(module, "buffer", [](const Array& array) { return address_of(array.buffer()); });
    expose(module, "slice", &Array::slice);
    expose(module, "select", &Array::select);
    expose(module, "reshape", &Array::reshape);
    expose(module, "swap_axes", &Array::swap_axes);
    expose(module, "download", &Array::download);
    expose(module, "download_into", &Array::download_into);
    expose(module, "upload_into", &Array::upload);
    expose(module, "copy_into", [](const Context& context, const Array& source, const Array& out) {
        copy_into(context, source, out);
    });
    expose(module, "stream_into", stream_into);
    expose(module, "contiguous", contiguous);
    expose(module, "fill", fill);
}

} // namespace

void bind_core(nb::module_& module) {
    expose(module, "version", [] { return std::string(version()); });
    expose(module, "has_feature", has_feature);
    expose(module, "dtype", [](DType dtype) { return dtype; });
    bind_devices(module);
    bind_context(module);
    bind_array(module);
    expose(module, "read_npy", [](const std::filesystem::path& path, std::optional<DType> dtype) {
        return dtype ? io::read_npy(path, *dtype) : io::read_npy(path);
    });
    expose(module, "write_npy", io::write_npy);
    expose(module, "read_picture", io::read_picture);
    expose(module, "write_picture", io::write_picture);
    expose(module, "write_npy_by", write_npy_by);
}

} // namespace powertrain::python
