#pragma once

#include <memory>

#include "runtime/queue.hpp"

// A buffer on loan is also read and written by CUDA, or by the host, which know nothing of our
// queue. So each use of it waits for the borrower, and ends before the call returns.
namespace powertrain::runtime {

/// `start`, as a pointer that holds the buffer and ends the loan with its last copy.
std::shared_ptr<void> start_loan(std::shared_ptr<Buffer> buffer, void* start);

/// Precedes each command on a buffer.
void wait_for_borrower(Buffer& buffer) noexcept;

/// Follows a command that does not wait by itself. It waits if this thread has used a loan.
void finish_if_lent(Queue& queue);

} // namespace powertrain::runtime
