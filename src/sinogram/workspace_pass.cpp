#include "sinogram/workspace_pass.hpp"

namespace powertrain::sino {
namespace {

/// Some drivers keep a little local memory for themselves.
constexpr std::size_t local_reserve = 1024;
constexpr std::size_t bytes_per_launch = std::size_t{1} << 29U;
constexpr std::size_t groups_per_unit = 4;

std::size_t global_groups(const Device& device, std::size_t bytes) {
    return std::clamp<std::size_t>(device.max_allocation / 4 / bytes, 1,
                                   device.compute_units * groups_per_unit);
}

} // namespace

bool fits_local_memory(const Context& context, std::size_t bytes) {
    return bytes + local_reserve <= context.device().local_memory;
}

WorkspacePass::WorkspacePass(const Context& context, std::string_view file, std::string_view name,
                             runtime::Defines defines, std::size_t group, std::size_t bytes)
    : bytes_(bytes), in_local_(fits_local_memory(context, bytes)),
      jobs_per_launch_(std::max<std::size_t>(bytes_per_launch / bytes, 1)),
      groups_(in_local_ ? jobs_per_launch_ : global_groups(context.device(), bytes)),
      kernel_(runtime::builtin_kernel(context, file, name, defines.add({"IN_LOCAL", in_local_}),
                                      {group})),
      workspace_(in_local_ ? Array() : context.empty(DType::u8, {groups_, bytes})) {}

} // namespace powertrain::sino
