#include "runtime/small_upload.hpp"

#include <algorithm>
#include <bit>

#include "runtime/context_state.hpp"
#include "runtime/queue.hpp"
#include "support/require.hpp"

namespace powertrain::runtime {

Array upload_small(const Context& context, std::span<const std::byte> bytes) {
    require(bytes.size() <= largest_small_upload, "a launch has too many parameters");
    // Few sizes, so that the pool's buffers are found again.
    Array array = context.empty(DType::u8, {std::bit_ceil(bytes.size())});
    Queue& queue = *Access::state(context).queue;
    SmallUploads& uploads = queue.small_uploads;
    const std::lock_guard lock(uploads.mutex);
    if (uploads.ring.size() == 0) {
        uploads.ring = HostArray(DType::u8, {uploads.done.size(), largest_small_upload});
    }
    const std::size_t place = uploads.next++ % uploads.done.size();
    cl::Event& done = uploads.done[place];
    if (done() != nullptr) {
        check(done.wait(), "copy to the device");
    }
    auto* const copy = static_cast<std::byte*>(uploads.ring.select(0, place).data());
    std::copy(bytes.begin(), bytes.end(), copy);
    check(queue.commands.enqueueWriteBuffer(Access::buffer(array)->memory, CL_FALSE, 0,
                                            bytes.size(), copy, nullptr, &done),
          "copy to the device");
    if (cl::Event* const timed = queue.timing_event()) {
        *timed = done;
    }
    return array;
}

} // namespace powertrain::runtime
