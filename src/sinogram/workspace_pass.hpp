#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/builtin_kernel.hpp"

namespace powertrain::sino {

bool fits_local_memory(const Context& context, std::size_t bytes);

/// A kernel that is written on cl/sinogram/workspace.cl, whose groups need `bytes` each.
/// Its last two parameters, the workspace and the range of jobs, are filled in here.
class WorkspacePass {
public:
    WorkspacePass(const Context& context, std::string_view file, std::string_view name,
                  runtime::Defines defines, std::size_t group, std::size_t bytes);

    template <class... Arguments>
    void operator()(std::size_t jobs, const Arguments&... arguments) const {
        for (std::size_t first = 0; first < jobs; first += jobs_per_launch_) {
            const std::array<std::uint64_t, 2> range{first,
                                                     std::min(jobs, first + jobs_per_launch_)};
            const Range items = runtime::whole_groups(kernel_, {std::min(groups_, jobs - first)});
            if (in_local_) {
                kernel_(items, arguments..., LocalMemory{bytes_}, range);
            } else {
                kernel_(items, arguments..., workspace_, range);
            }
        }
    }

private:
    std::size_t bytes_;
    bool in_local_;
    std::size_t jobs_per_launch_;
    std::size_t groups_;
    Kernel kernel_;
    Array workspace_;
};

} // namespace powertrain::sino
