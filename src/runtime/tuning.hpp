#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>

#include <powertrain/context.hpp>

namespace powertrain::runtime {

/// One row of the tuning table. In each list the first value is the default for that kind of
/// device and the rest are what `powertrain-bench --tune` tries. Every value gives right results,
/// in any combination and on any device.
struct TuningRow {
    std::string_view name;
    /// The benchmark workload that judges it.
    std::string_view workload;
    std::initializer_list<std::size_t> gpu;
    std::initializer_list<std::size_t> cpu;
};

/// Each is defined beside its family.
std::span<const TuningRow> resize_tuning();
std::span<const TuningRow> raster_tuning();
std::span<const TuningRow> sinogram_tuning();
std::span<const TuningRow> wlcss_tuning();
std::span<const TuningRow> isochrone_tuning();

std::span<const TuningRow> tuning_table();

/// The row's value on this device: from POWERTRAIN_TUNING, else the saved file, else the default.
std::size_t tuned(const Context& context, std::string_view name);

/// Changes a value for this Context, for the tuner and for tests.
void set_tuned(const Context& context, std::string_view name, std::size_t value);

} // namespace powertrain::runtime
