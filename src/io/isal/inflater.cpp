#include "io/inflater.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

namespace powertrain::io::isal {
namespace {

class IsalInflater final : public Inflater {
public:
    IsalInflater() { isal_inflate_init(&state_); }

    Status inflate(std::span<std::uint8_t>& input, std::span<std::uint8_t>& output) override {
        state_.next_in = input.data();
        state_.avail_in = static_cast<std::uint32_t>(input.size());
        state_.next_out = output.data();
        state_.avail_out = static_cast<std::uint32_t>(output.size());
        if (isal_inflate(&state_) != ISAL_DECOMP_OK) {
            return Status::damaged;
        }
        input = input.last(state_.avail_in);
        output = output.last(state_.avail_out);
        return state_.block_state == ISAL_BLOCK_FINISH ? Status::ended : Status::going;
    }

private:
    inflate_state state_{};
};

} // namespace

std::unique_ptr<Inflater> make_inflater() {
    return std::make_unique<IsalInflater>();
}

std::uint32_t update_crc(std::uint32_t crc, const void* data, std::size_t bytes) {
    return crc32_gzip_refl(crc, static_cast<const unsigned char*>(data), bytes);
}

} // namespace powertrain::io::isal
