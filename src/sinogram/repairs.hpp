#pragma once

#include <span>
#include <string>

#include <powertrain/sinogram/correct.hpp>

namespace powertrain::sino {

inline constexpr std::size_t kinds_of_repair = sizeof(Repairs) / sizeof(std::uint32_t);

/// The rows of a contiguous u32 (Z, 5).
std::span<const Repairs> repairs_in(const HostView& counts);

/// One sentence with the counts, or "" if nothing was repaired.
std::string summary_of(std::span<const Repairs> rows);

/// The caller's array for the Repairs, checked, or else a new one.
Array repairs_array(const Context& context, const std::optional<Array>& given, std::size_t rows);

/// Waits for the counts and warns of them. Throws if no row has a beam.
void report_repairs(const Context& context, const Array& counts);

} // namespace powertrain::sino
