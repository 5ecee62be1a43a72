#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/sinogram.hpp>

#include "reference/sinogram.hpp"
#include "support/testing.hpp"
#include "support/text.hpp"

namespace powertrain::test::tomography {

inline constexpr reference::Tolerance rounding{.absolute = 4e-6, .relative = 4e-6};

/// A ray that grazes the detector's edge may count in one precision and not in the other.
inline constexpr reference::Tolerance slice_rounding{.absolute = 2e-6, .share = 0.999};

inline HostArray floats(const std::vector<float>& values, const Shape& shape) {
    return HostArray::copy_of(HostView(values, shape));
}

inline Array on_device(const HostView& array) {
    return context().upload(array);
}

/// Shares the device's queue, and keeps its warnings.
struct Listener {
    std::string heard;
    Context context = Context::adopt(
        test::context().queue(), {.on_warning = [this](std::string_view text) { heard += text; }});
};

/// The values of a square slice that lie within `radius` of its centre.
inline std::vector<float> within(const HostView& slice, double radius) {
    const std::size_t size = slice.extent(slice.rank() - 1);
    const double middle = static_cast<double>(size - 1) / 2;
    const auto all = slice.values<float>();
    std::vector<float> values;
    for (std::size_t y = 0; y < size; ++y) {
        for (std::size_t x = 0; x < size; ++x) {
            if (std::hypot(static_cast<double>(x) - middle, static_cast<double>(y) - middle) <=
                radius) {
                values.push_back(all[y * size + x]);
            }
        }
    }
    return values;
}

inline double largest_error(const std::vector<float>& values, double wanted) {
    double largest = 0;
    for (const float value : values) {
        largest = std::abs(value - wanted) <= largest ? largest : std::abs(value - wanted);
    }
    return largest;
}

/// A noisy u16 scan of a sample that narrows from slice to slice.
struct RawScan {
    std::size_t slices = 5;
    std::size_t columns = 48;
    double axis = 25.25;
    std::vector<double> angles = reference::even_angles(40, 180);
    HostArray flats = random_array(DType::u16, {3, slices, columns}, 1, 29900, 30100);
    HostArray darks = random_array(DType::u16, {2, slices, columns}, 2, 95, 105);
    HostArray radios = exposed();

    [[nodiscard]] HostArray exposed() const {
        const HostArray counts(DType::f32, {slices, angles.size(), columns});
        for (std::size_t slice = 0; slice < slices; ++slice) {
            const auto discs = reference::disc_phantom(20.0 - static_cast<double>(slice % 8), 0.02);
            copy_into(reference::project_discs(discs, angles, columns, axis),
                      counts.select(0, slice));
        }
        for (float& value : counts.values<float>()) {
            value = std::round(100 + 29900 * std::exp(-value));
        }
        return HostArray::copy_of(counts.swap_axes(0, 1), DType::u16);
    }

    /// (Z, A, N), by the scalar reference.
    [[nodiscard]] HostArray attenuation() const {
        return HostArray::copy_of(reference::sino_correct(radios, flats, darks).swap_axes(0, 1));
    }

    [[nodiscard]] HostArray expected_slices() const {
        return reference::sino_back_project(
            reference::sino_filter(attenuation(), sino::Filter::ramp), {axis, angles, columns});
    }
};

/// A RawScan as three .npy files.
struct NpyScan {
    explicit NpyScan(RawScan raw = {}) : scan(std::move(raw)) {
        io::write_npy(path, scan.radios);
        io::write_npy(options.scan.flats, scan.flats);
        io::write_npy(options.scan.darks, scan.darks);
    }

    [[nodiscard]] HostArray slices() const {
        return io::reconstruct_slices(context(), path, options);
    }

    RawScan scan;
    TempFolder folder;
    std::filesystem::path path = folder / "scan é.NPY";
    io::ReconstructOptions options{
        .scan = {.flats = folder / "flats.npy", .darks = folder / "darks.npy"}, .axis = scan.axis};
};

} // namespace powertrain::test::tomography
