#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "sinogram/stack.hpp"
#include "sinogram/workspace_pass.hpp"

namespace powertrain::sino {

/// The shortest length from `least` on that cl/sinogram/fft.cl takes with ODD_FACTORS.
std::size_t fft_length(std::size_t least);

/// A kernel that is written on cl/sinogram/fft.cl. Its FFT_PARAMETERS are filled in here.
class FftPass {
public:
    FftPass(const Context& context, std::string_view file, std::string_view name, std::size_t lanes,
            std::size_t length);

    template <class... Arguments>
    void operator()(std::size_t jobs, const Arguments&... arguments) const {
        pass_(jobs, arguments..., roots_, as_int(length_));
    }

    /// 2 if the even and the odd frequencies take turns. An output is then written twice.
    [[nodiscard]] std::size_t parts() const noexcept { return parts_; }

    /// The frequency, from 0 to the length, that the transform leaves at each place of each part.
    [[nodiscard]] std::vector<std::size_t> frequencies() const;

    /// The reverse, for the kernel's at_frequency.
    [[nodiscard]] Array places(const Context& context) const;

private:
    std::size_t length_;
    std::size_t parts_;
    WorkspacePass pass_;
    Array roots_;
};

/// The number whose bits are those of `index`, which is below the power of two, in reverse.
std::size_t bit_reversed(std::size_t index, std::size_t power);

} // namespace powertrain::sino
