#include <powertrain/io/raster_file.hpp>

#include "sinogram/support.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"

namespace powertrain::test::tomography {
namespace {

void write_frames(const std::filesystem::path& folder, const std::string& stem,
                  const HostView& frames) {
    for (std::size_t frame = 0; frame < frames.extent(0); ++frame) {
        io::write_raster(folder / concat(stem, frame, ".TIF"), frames.select(0, frame), {},
                         {.tile_size = 64});
    }
}

} // namespace

TEST_SUITE("sinogram") {

    TEST_CASE("the neutron sinogram gives its axis by both methods") {
        const auto neutron = shared_file("data/tomo/sinogram_360_neutron_image.tif");
        if (!neutron) {
            return;
        }
        const io::ScanOptions scan{.arc = 360, .endpoint = true, .air = io::IndexRange{0, 30}};
        CHECK(std::abs(io::find_scan_axis(context(), *neutron, {.scan = scan}) - 245.04) < 0.01);
        const TempFolder folder;
        io::build_sinograms(context(), *neutron, folder / "p.npy", {.scan = scan});
        const Array sinogram = on_device(io::read_npy(folder / "p.npy"));
        CHECK(sino::find_axis(context(), sinogram.slice(1, 0, 229)) == 245.25);

        Listener listener;
        io::find_scan_axis(listener.context, *neutron);
        CHECK(contains(listener.heard, "--arc 360"));
    }

    TEST_CASE("a folder of TIFFs is read in natural order, with its flats and darks") {
        const RawScan scan;
        const TempFolder folder;
        write_frames(folder.path(), "sample ", scan.radios);
        write_frames(folder.path(), "sample_Flat", scan.flats);
        write_frames(folder.path(), "dark_", scan.darks);
        write_file(folder / "._sample 0.TIF", "left by macOS");
        const HostArray whole =
            io::reconstruct_slices(context(), folder.path(), {.axis = scan.axis});
        CHECK(mismatch(whole, scan.expected_slices(), slice_rounding) == "");
        CHECK(mismatch(io::reconstruct_slices(context(), folder.path(),
                                              {.axis = scan.axis, .memory = 64U << 10U}),
                       whole) == "");

        io::write_raster(folder / "sample 7.TIF", scan.radios.select(0, 0).slice(1, 0, 9));
        CHECK(contains(error_of([&] { io::read_scan(folder.path()); }),
                       "sample 7.TIF: is 9x5 u16, but the first frame is 48x5 u16"));
    }

    TEST_CASE("slices go to the pages of a TIFF, or to a folder that holds nothing else") {
        const TempFolder folder;
        const HostArray radios = random_array(DType::f32, {7, 12, 9}, 1);
        const HostView sinograms = radios.swap_axes(0, 1);
        io::write_npy(folder / "in.npy", radios);
        for (const char* name : {"pages.tiff", "slices", "slices/"}) {
            io::build_sinograms(context(), folder / "in.npy", folder / name, {.memory = 8U << 10U});
            CHECK(mismatch(io::read_scan(folder / name).radios, sinograms) == "");
        }
        io::build_sinograms(context(), folder / "in.npy", folder / "slices", {.slices = {10, 11}});
        CHECK(mismatch(io::read_raster(folder / "slices/slice_00010.tif").pixels,
                       sinograms.select(0, 10)) == "");
        CHECK(!std::filesystem::exists(folder / "slices/slice_00000.tif"));

        write_file(folder / "slices/slice_00010.tif",
                   read_file(folder / "pages.tiff", 1U << 20U).substr(0, 2000));
        CHECK(contains(error_of([&] { io::describe_scan(folder / "slices"); }), "is cut short"));

        write_file(folder / "slices/notes.txt", "mine");
        CHECK(contains(
            error_of([&] { io::build_sinograms(context(), folder / "in.npy", folder / "slices"); }),
            "holds notes.txt"));
        const Outcome full = run_cli({"sino", "build", folder / "in.npy", folder / "pages.tiff"},
                                     {.file_size_limit = 2000});
        CHECK(full.status == 1);
        CHECK(mismatch(io::read_scan(folder / "pages.tiff").radios, sinograms) == "");
        CHECK(folder.names() == std::vector<std::string>{"in.npy", "pages.tiff", "slices"});
    }

} // TEST_SUITE

} // namespace powertrain::test::tomography
