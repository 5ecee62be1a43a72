#include "cli/demo/demos.hpp"

#include <cmath>

#include <powertrain/io/npy.hpp>
#include <powertrain/io/sinogram.hpp>

#include "reference/random.hpp"
#include "reference/sinogram.hpp"
#include "support/text.hpp"

namespace powertrain::cli {
namespace {

constexpr float open_beam = 30000;

/// Noisy u16 counts (A, Z, N) of a 360° scan, from a detector that sees a little over half of the
/// sample and whose pixels differ in gain.
HostArray simulated_scan(std::size_t angles, std::size_t slices, std::size_t columns, double axis) {
    const HostArray sinogram =
        reference::project_discs(reference::disc_phantom(0.95 * axis, 0.5 / axis),
                                 reference::even_angles(angles, 360), columns, axis);
    const HostArray gains = reference::random_array(DType::f32, {slices, columns}, 1, 0.995, 1.005);
    const HostArray counts =
        reference::random_array(DType::f32, {angles, slices, columns}, 2, -60, 60);
    std::size_t index = 0;
    for (float& count : counts.values<float>()) {
        const float attenuation =
            sinogram.values<float>()[index / gains.size() * columns + index % columns];
        const float gain = gains.values<float>()[index++ % gains.size()];
        count = std::round(count + open_beam * gain * std::exp(-attenuation));
    }
    return HostArray::copy_of(counts, DType::u16);
}

} // namespace

void demo_sinogram(const Demo& demo) {
    const auto scan =
        demo.result("sino-scan.npy", "a simulated 360 degree scan about column 190.3");
    const auto flat = demo.result("sino-flat.npy", "its open beam");
    io::write_npy(scan, simulated_scan(720, 8, 224, 190.3));
    io::write_npy(flat, reference::random_array(DType::f32, {8, 224}, 0, open_beam, open_beam));

    io::ReconstructOptions options{
        .scan = {.flats = flat}, .stripes = sino::StripeOptions{.size = 11}, .halftomo = true};
    options.axis = io::find_scan_axis(demo.context, scan, options);
    options.preview = demo.result("sino-slice.png", "the middle slice");
    const auto slices = demo.result("sino-slices.npy", "all 8 slices");
    demo.time(concat("sino: counts to 8 slices, about the axis found at ", fixed(*options.axis, 2)),
              [&] { io::reconstruct_scan(demo.context, scan, slices, options); });
}

} // namespace powertrain::cli
