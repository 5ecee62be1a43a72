#include "runtime/loans.hpp"

#include <utility>

#include <powertrain/interop/host.hpp>

#include "runtime/context_state.hpp"

namespace powertrain {
namespace runtime {
namespace {

thread_local bool has_used_a_loan = false;

/// One for all loans of a buffer, since mappings for writing may not overlap.
std::shared_ptr<std::byte> host_mapping(const std::shared_ptr<Buffer>& buffer) {
    Queue& queue = *buffer->queue;
    const std::lock_guard lock(queue.loan_mutex);
    std::shared_ptr<std::byte> mapping = buffer->mapping.lock();
    if (!mapping) {
        cl_int status = CL_SUCCESS;
        void* const start = queue.commands.enqueueMapBuffer(
            buffer->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
            buffer->memory.getInfo<CL_MEM_SIZE>(), nullptr, nullptr, &status);
        check(status, "reach the device's memory");
        mapping.reset(static_cast<std::byte*>(start),
                      [commands = queue.commands, memory = buffer->memory](void* mapped) {
                          commands.enqueueUnmapMemObject(memory, mapped);
                      });
        buffer->mapping = mapping;
    }
    return mapping;
}

struct Loan {
    explicit Loan(std::shared_ptr<Buffer> lent) : buffer(std::move(lent)) { ++buffer->loans; }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() {
        if (buffer->has_borrower) {
            buffer->borrower->note_return();
        }
        --buffer->loans;
    }

    std::shared_ptr<Buffer> buffer;
    std::shared_ptr<std::byte> mapping;
};

} // namespace

std::shared_ptr<void> start_loan(std::shared_ptr<Buffer> buffer, void* start) {
    return {std::make_shared<Loan>(std::move(buffer)), start};
}

void wait_for_borrower(Buffer& buffer) noexcept {
    const bool on_loan = buffer.loans > 0;
    if (on_loan) {
        has_used_a_loan = true;
    }
    if (buffer.has_borrower) {
        buffer.borrower->wait(on_loan);
    }
}

void finish_if_lent(Queue& queue) {
    if (std::exchange(has_used_a_loan, false)) {
        queue.finish();
    }
}

} // namespace runtime

std::shared_ptr<void> lend_to_host(const Array& array) {
    const std::shared_ptr<runtime::Buffer>& buffer = runtime::Access::buffer(array);
    // An integrated GPU's driver may map a copy, and write it back over later results.
    if (!buffer || buffer->queue->device.kind != DeviceKind::cpu ||
        !buffer->queue->device.shares_host_memory) {
        return nullptr;
    }
    const auto loan = std::make_shared<runtime::Loan>(buffer);
    loan->mapping = runtime::host_mapping(buffer);
    buffer->queue->finish();
    return {loan, loan->mapping.get() + array.offset() * size_of(array.dtype())};
}

} // namespace powertrain
