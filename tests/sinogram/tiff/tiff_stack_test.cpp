#include "io/formats.hpp"
#include "sinogram/support.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"

namespace powertrain::test::tomography {
namespace {

void write_tiff(const std::filesystem::path& path, const HostView& frame) {
    const io::NewArray file = io::create_array(path, frame, {.role = io::Role::stack});
    file.writer.write_all(frame);
    file.commit();
}

void write_frames(const std::filesystem::path& folder, const std::string& stem,
                  const HostView& frames) {
    for (std::size_t frame = 0; frame < frames.extent(0); ++frame) {
        write_tiff(folder / concat(stem, frame, ".TIF"), frames.select(0, frame));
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
        const double axis = io::find_scan_axis(context(), *neutron, {.scan = scan});
        CHECK(std::abs(axis - 245.0) < 0.1);
        const TempFolder folder;
        io::build_sinograms(context(), *neutron, folder / "p.npy", {.scan = scan});
        const Array sinogram = on_device(io::read_npy(folder / "p.npy"));
        CHECK(std::abs(sino::find_axis(context(), sinogram.slice(1, 0, 229)) - 245.0) <= 0.5);

        Listener listener;
        CHECK(std::abs(io::find_scan_axis(listener.context, *neutron) - axis) < 0.02);
        CHECK(contains(listener.heard, "--arc 360 --endpoint"));
    }

    TEST_CASE("a folder of TIFFs is read in natural order, with its flats and darks") {
        const RawScan scan;
        const TempFolder folder;
        write_frames(folder.path(), "white oak ", scan.radios);
        write_frames(folder.path(), "white oak Flat", scan.flats);
        write_frames(folder.path(), "white oak dark_", scan.darks);
        write_file(folder / "._sample 0.TIF", "left by macOS");
        const HostArray whole =
            io::reconstruct_slices(context(), folder.path(), {.axis = scan.axis});
        CHECK(mismatch(whole, scan.expected_slices(), slice_rounding) == "");
        CHECK(mismatch(io::reconstruct_slices(context(), folder.path(),
                                              {.axis = scan.axis, .memory = 64U << 10U}),
                       whole) == "");

        const auto problem = [&] {
            return error_of(
                [&] { io::plan_reconstruction(context(), folder.path(), {.axis = 20}); });
        };
        write_tiff(folder / "white oak 7.TIF", scan.radios.select(0, 0).slice(1, 0, 9));
        CHECK(contains(problem(), "oak 7.TIF: is 9x5 u16, but the first frame is 48x5 u16"));
        std::filesystem::remove(folder / "white oak 7.TIF");
        CHECK(contains(problem(), "missing between white oak 6.TIF and white oak 8.TIF"));
        write_tiff(folder / "white oak 180deg.tif", scan.radios.select(0, 0));
        CHECK(contains(problem(), "180deg.tif: its name differs"));
    }

    TEST_CASE("slices go to the pages of a TIFF, or to a folder in which ranges add up") {
        const TempFolder folder;
        const HostArray radios = random_array(DType::f32, {7, 12, 9}, 1);
        const HostView sinograms = radios.swap_axes(0, 1);
        io::write_npy(folder / "in.npy", radios);
        for (const char* name : {"pages.tiff", "slices", "slices/"}) {
            io::build_sinograms(context(), folder / "in.npy", folder / name, {.memory = 8U << 10U});
            CHECK(mismatch(io::read_scan(folder / name).radios, sinograms) == "");
        }
        const auto build = [&](const char* name, const io::BuildSinogramsOptions& options) {
            return error_of(
                [&] { io::build_sinograms(context(), folder / "in.npy", folder / name, options); });
        };
        std::filesystem::remove_all(folder / "slices");
        build("slices", {.slices = {5}});
        write_file(folder / "slices/notes.txt", "mine");
        build("slices", {.slices = {0, 5}});
        CHECK(mismatch(io::read_scan(folder / "slices").radios, sinograms) == "");
        build("slices", {.projections = {.bin = 2}});
        CHECK(io::read_scan(folder / "slices").radios.shape() == Shape{6, 7, 4});
        CHECK(read_file(folder / "slices/notes.txt", 9) == "mine");

        write_file(folder / "slices/slice_00003.tif",
                   read_file(folder / "pages.tiff", 1U << 20U).substr(0, 2000));
        CHECK(contains(error_of([&] { io::describe_scan(folder / "slices"); }), "is cut short"));
        write_file(folder / "slices/slice_00003.tif", "mine");
        CHECK(contains(build("slices", {}), "--overwrite"));
        write_tiff(folder / "slices/raw.tif", radios.select(0, 0));
        CHECK(contains(build("slices", {.slices = {7}}), "holds raw.tif"));

        const Outcome full = run_cli({"sino", "build", folder / "in.npy", folder / "pages.tiff"},
                                     {.file_size_limit = 2000});
        CHECK(full.status == 1);
        CHECK(mismatch(io::read_scan(folder / "pages.tiff").radios, sinograms) == "");
        CHECK(folder.names() == std::vector<std::string>{"in.npy", "pages.tiff", "slices"});
    }

} // TEST_SUITE

} // namespace powertrain::test::tomography
