#include "runtime/cuda_memory.hpp"

#include <utility>

#include "runtime/driver_quirks.hpp"
#include "support/arithmetic.hpp"
#include "support/os/process.hpp"
#include "support/text.hpp"

namespace powertrain::runtime {
namespace {

constexpr const char* cuda_library_file = os::on_windows ? "nvcuda.dll" : "libcuda.so.1";

os::SharedLibrary& opencl_loader() {
    static os::SharedLibrary loader("the OpenCL loader", "POWERTRAIN_OPENCL_LIBRARY",
                                    {os::on_windows ? "OpenCL.dll" : "libOpenCL.so.1"},
                                    "install one for OpenCL 3.0");
    return loader;
}

constinit const os::LateFunction<cl_mem(cl_context, const cl_ulong*, cl_mem_flags, std::size_t,
                                        void*, cl_int*)>
    create_buffer_with_properties{opencl_loader, "clCreateBufferWithProperties"};

constexpr cl_device_info device_uuid_query = 0x106A;
constexpr cl_ulong opaque_descriptor_property = 0x2060;

int cuda_ordinal_of(const Device& device) {
    const auto refuse_card = [&](std::string_view reason) {
        return DeviceError(concat(device.name, " cannot share memory with CUDA: ", reason));
    };
    if (!targets_ptx(device)) {
        throw refuse_card("it is not an NVIDIA card. Copy the tensor to the host, or work on a "
                          "Context of its card");
    }
    const cl::Device handle(device.id, true);
    if (handle.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_external_memory_opaque_fd") ==
        std::string::npos) {
        throw refuse_card(concat("its driver, ", device.driver,
                                 ", lacks cl_khr_external_memory_opaque_fd; update it"));
    }
    if (!cu::library().is_present()) {
        throw refuse_card(concat(cuda_library_file, " does not load"));
    }
    cu::Uuid wanted{};
    check(clGetDeviceInfo(device.id, device_uuid_query, wanted.size(), wanted.data(), nullptr),
          "identify the card");
    int count = 0;
    cu::check(cu::init(0), "start CUDA");
    cu::check(cu::device_count(&count), "list CUDA's cards");
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        if (cu::Uuid uuid{}; cu::device_uuid(&uuid, ordinal) == 0 && uuid == wanted) {
            return ordinal;
        }
    }
    throw refuse_card("CUDA does not list it; see CUDA_VISIBLE_DEVICES");
}

/// One allocation's side in CUDA. Its Buffer keeps the Queue, and so the card, alive.
class CudaMemory final : public Borrower {
public:
    CudaMemory(CudaCard& card, std::size_t bytes)
        : card_(card), bytes_(round_up(bytes, card.granularity)) {}

    ~CudaMemory() override {
        const OnCudaCard current(card_);
        if (returned_ != nullptr) {
            wait(false);
            cu::destroy_event(returned_);
        }
        if (address_ != 0) {
            cu::unmap(address_, bytes_);
            cu::free_range(address_, bytes_);
        }
        if (allocation_ != 0) {
            cu::release(allocation_);
        }
    }

    /// Gives OpenCL's side. Apart from the constructor, so that a failure half-way is undone.
    cl::Buffer allocate(const cl::Context& context) {
        const OnCudaCard current(card_);
        const std::string action = concat("allocate ", format_bytes(bytes_), " to share with CUDA");
        const cu::AllocationProperties properties{.location = {.ordinal = card_.ordinal}};
        const cu::Permission permission{.location = properties.location};
        int descriptor = -1;
        cu::check(cu::create_event(&returned_, cu::event_without_timing), action);
        cu::check(cu::allocate(&allocation_, bytes_, &properties, 0), action);
        cu::check(cu::reserve_range(&address_, bytes_, 0, 0, 0), action);
        cu::check(cu::map(address_, bytes_, 0, allocation_, 0), action);
        cu::check(cu::permit(address_, bytes_, &permission, 1), action);
        cu::check(cu::export_allocation(&descriptor, allocation_, cu::file_descriptor_handle, 0),
                  action);
        // The descriptor becomes the driver's.
        const std::array<cl_ulong, 3> imported{opaque_descriptor_property,
                                               static_cast<cl_ulong>(descriptor), 0};
        cl_int status = CL_SUCCESS;
        cl::Buffer memory(create_buffer_with_properties(
            context(), imported.data(), CL_MEM_READ_WRITE, bytes_, nullptr, &status));
        check(status, action);
        return memory;
    }

    [[nodiscard]] cu::Address address() const noexcept { return address_; }

    // An event lets the pool wait for the work that could see the memory, and for nothing later.
    void note_return() noexcept override {
        static const bool records = cu::library().find("cuCtxRecordEvent") != nullptr;
        const std::lock_guard lock(mutex_);
        const OnCudaCard current(card_);
        state_ = records && cu::record_all_streams(card_.context, returned_) == 0
                     ? State::busy_until_event
                     : State::busy;
    }

    // A failure here is in the borrower's own kernels, and CUDA keeps it for their owner.
    void wait(bool on_loan) noexcept override {
        const std::lock_guard lock(mutex_);
        if (const State state = std::exchange(state_, State::idle);
            on_loan || state != State::idle) {
            const OnCudaCard current(card_);
            on_loan || state == State::busy ? cu::wait_for_context()
                                            : cu::wait_for_event(returned_);
        }
    }

private:
    enum class State { idle, busy_until_event, busy };

    CudaCard& card_;
    const std::size_t bytes_;
    cu::Allocation allocation_ = 0;
    cu::Address address_ = 0;
    cu::Handle returned_ = nullptr;
    std::mutex mutex_;
    State state_ = State::idle;
};

} // namespace

os::SharedLibrary& cu::library() {
    static os::SharedLibrary driver("CUDA's driver", "POWERTRAIN_CUDA_LIBRARY", {cuda_library_file},
                                    "update NVIDIA's driver");
    return driver;
}

void cu::check(Status status, std::string_view action) {
    if (status == 0) {
        return;
    }
    const char* name = nullptr;
    error_name(status, &name);
    const std::string message =
        concat("cannot ", action, ": ", name != nullptr ? name : concat("CUDA status ", status));
    if (constexpr Status out_of_memory = 2; status == out_of_memory) {
        throw OutOfMemory(message);
    }
    throw DeviceError(message);
}

CudaCard::CudaCard(const Device& device) : ordinal(cuda_ordinal_of(device)) {
    const cu::AllocationProperties properties{.location = {.ordinal = ordinal}};
    cu::check(cu::granularity(&granularity, &properties, 0), "share memory with CUDA");
    cu::check(cu::retain_context(&context, ordinal), "open the card in CUDA");
}

CudaCard::~CudaCard() {
    cu::release_context(ordinal);
}

CudaCard& cuda_card(Queue& queue) {
    const std::lock_guard lock(queue.loan_mutex);
    if (!queue.cuda) {
        queue.cuda = std::make_shared<CudaCard>(queue.device);
    }
    return *queue.cuda;
}

cu::Address share_with_cuda(const std::shared_ptr<Buffer>& buffer, bool keep_content) {
    Queue& queue = *buffer->queue;
    CudaCard& card = cuda_card(queue);
    const std::lock_guard lock(card.mutex);
    card.vacated = cl::Buffer();
    if (!buffer->borrower) {
        auto shared = std::make_unique<CudaMemory>(card, buffer->owned_bytes);
        cl::Buffer memory = shared->allocate(queue.context);
        if (keep_content) {
            check(
                queue.commands.enqueueCopyBuffer(buffer->memory, memory, 0, 0, buffer->owned_bytes),
                "move an array to memory that CUDA shares");
        }
        std::swap(buffer->memory(), memory());
        card.vacated = keep_content ? memory : cl::Buffer();
        buffer->root = buffer->memory();
        std::erase_if(card.buffers, [](const auto& entry) { return entry.second.expired(); });
        card.buffers[shared->address()] = buffer;
        buffer->borrower = std::move(shared);
        buffer->has_borrower = true;
    }
    return static_cast<const CudaMemory&>(*buffer->borrower).address();
}

} // namespace powertrain::runtime
