#include <algorithm>
#include <numbers>
#include <numeric>

#include "io/hdf5/library.hpp"
#include "sinogram/support.hpp"

namespace powertrain::io::hdf5 {
inline namespace api {

POWERTRAIN_LATE(hdf5_library, H5Acreate_by_name);
POWERTRAIN_LATE(hdf5_library, H5Dwrite);
POWERTRAIN_LATE(hdf5_library, H5Lcreate_external);
POWERTRAIN_LATE(hdf5_library, H5Pset_chunk);
POWERTRAIN_LATE(hdf5_library, H5Pset_create_intermediate_group);
POWERTRAIN_LATE(hdf5_library, H5Pset_deflate);
POWERTRAIN_LATE(hdf5_library, H5Pset_filter);
POWERTRAIN_LATE(hdf5_library, H5Pset_virtual);
POWERTRAIN_HDF5_IDENTIFIER(H5P_CLS_LINK_CREATE_ID_g);
POWERTRAIN_HDF5_IDENTIFIER(H5T_IEEE_F64BE_g);
POWERTRAIN_HDF5_IDENTIFIER(H5T_NATIVE_UINT16_g);
POWERTRAIN_HDF5_IDENTIFIER(H5T_STD_I32LE_g);
POWERTRAIN_HDF5_IDENTIFIER(H5T_STD_U16BE_g);
POWERTRAIN_HDF5_IDENTIFIER(H5T_STD_U16LE_g);

} // namespace api
} // namespace powertrain::io::hdf5

namespace powertrain::test::tomography {
namespace {

using namespace io::hdf5::api;
using io::hdf5::Handle;

/// Writes small HDF5 files, making the groups on the way to each data set.
class TestFile {
public:
    explicit TestFile(const std::filesystem::path& path)
        : file_(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)) {
        H5Pset_create_intermediate_group(links_, 1);
    }

    Handle declare(const std::string& name, hid_t type, const Shape& shape, hid_t creation) const {
        return Handle(
            H5Dcreate2(file_, name.c_str(), type, space_of(shape), links_, creation, H5P_DEFAULT));
    }

    void add(const std::string& name, const HostView& values, hid_t type = H5T_STD_U16BE,
             hid_t creation = H5P_DEFAULT) const {
        const HostArray doubles = HostArray::copy_of(values, DType::f64);
        REQUIRE(H5Dwrite(declare(name, type, values.shape(), creation), H5T_NATIVE_DOUBLE, H5S_ALL,
                         H5S_ALL, H5P_DEFAULT, doubles.data()) >= 0);
    }

    void add(const std::string& name, const std::vector<double>& values) const {
        add(name, HostView(values, {values.size()}), H5T_NATIVE_DOUBLE);
    }

    /// Attributes get strings of variable length, and data sets of fixed length.
    void set_text(const std::string& object, const char* name, const char* text) const {
        const Handle type(H5Tcopy(H5T_C_S1));
        H5Tset_size(type, H5T_VARIABLE);
        H5Awrite(Handle(H5Acreate_by_name(file_, object.c_str(), name, type, space_of({}),
                                          H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)),
                 type, static_cast<const void*>(&text));
    }

    void add_entry(const std::string& name, const std::string& definition) const {
        const Handle type(H5Tcopy(H5T_C_S1));
        H5Tset_size(type, definition.size());
        H5Dwrite(declare(name + "/definition", type, {}, H5P_DEFAULT), type, H5S_ALL, H5S_ALL,
                 H5P_DEFAULT, definition.data());
        set_text(name, "NX_class", "NXentry");
    }

    void add_link(const std::string& name, const char* file, const char* target) const {
        H5Lcreate_external(file, target, file_, name.c_str(), links_, H5P_DEFAULT);
    }

    void add_virtual(const std::string& name, const Shape& shape, const char* file,
                     const char* source) const {
        const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
        H5Pset_virtual(creation, space_of(shape), file, source, space_of(shape));
        declare(name, H5T_NATIVE_UINT16, shape, creation);
    }

    /// Each frame is one compressed chunk, as detectors write them.
    static Handle compressed(const Shape& shape) {
        Handle creation(H5Pcreate(H5P_DATASET_CREATE));
        const std::array<hsize_t, 3> chunk{1, shape[1], shape[2]};
        H5Pset_chunk(creation, 3, chunk.data());
        H5Pset_deflate(creation, 1);
        return creation;
    }

private:
    static Handle space_of(const Shape& shape) {
        const std::vector<hsize_t> extents(shape.begin(), shape.end());
        return Handle(H5Screate_simple(static_cast<int>(shape.rank()), extents.data(), nullptr));
    }

    Handle file_;
    Handle links_{H5Pcreate(H5P_LINK_CREATE)};
};

/// A dark, the flats, the other dark, projections, a frame to skip, and one for alignment.
void write_nxtomo(const std::filesystem::path& folder, const RawScan& scan) {
    const std::size_t count = scan.angles.size();
    const HostArray frames = HostArray::zeros(DType::u16, {count + 7, scan.slices, scan.columns});
    copy_into(scan.darks.select(0, 0), frames.select(0, 0));
    copy_into(scan.flats, frames.slice(0, 1, 4));
    copy_into(scan.darks.select(0, 1), frames.select(0, 4));
    copy_into(scan.radios, frames.slice(0, 5, count + 5));
    std::vector<double> keys{2, 1, 1, 1, 2};
    std::vector<double> radians(5);
    for (const double angle : scan.angles) {
        keys.push_back(0);
        radians.push_back(angle * std::numbers::pi / 180);
    }
    keys.insert(keys.end(), {3, 0});
    radians.resize(keys.size());
    std::vector<double> controls = keys;
    controls[count + 6] = -1;

    TestFile(folder / "frames.h5")
        .add("frames", frames, H5T_STD_U16LE, TestFile::compressed(frames.shape()));
    const TestFile file(folder / "scan.nx");
    file.add_entry("another", "NXmx");
    file.add_entry("scan 7", "NXtomo");
    file.add_virtual("scan 7/instrument/detector/data", frames.shape(), "frames.h5", "frames");
    file.add("scan 7/instrument/detector/image_key", keys);
    file.add("scan 7/instrument/detector/image_key_control", controls);
    file.add("scan 7/sample/rotation_angle", radians);
    file.set_text("scan 7/sample/rotation_angle", "units", "rad");
}

} // namespace

TEST_SUITE("sinogram") {

    TEST_CASE("the tooth gives its published axis and values (tomopy 475)") {
        const auto tooth = shared_file("data/tomo/tooth.h5");
        if (!tooth) {
            return;
        }
        for (const std::size_t slice : {0, 1}) {
            CHECK(io::find_scan_axis(context(), *tooth, {.axis_slice = slice}) == 295.75);
        }
        const TempFolder folder;
        io::build_sinograms(context(), *tooth, folder / "p.npy", {.scan = {.correct = true}});
        const HostArray sinograms = io::read_npy(folder / "p.npy");
        const auto p = sinograms.values<float>();
        const std::vector<float> slice =
            within(io::reconstruct_slices(context(), *tooth, {.axis = 296}).select(0, 0), 290);
        const std::vector<float> got{*std::min_element(p.begin(), p.end()),
                                     *std::max_element(p.begin(), p.end()),
                                     static_cast<float>(std::accumulate(p.begin(), p.end(), 0.0) /
                                                        static_cast<double>(p.size())),
                                     p[320],
                                     p[(181 + 90) * 640 + 300],
                                     *std::min_element(slice.begin(), slice.end()),
                                     *std::max_element(slice.begin(), slice.end())};
        CHECK(mismatch(floats(got, {7}),
                       floats({-0.097642F, 1.953936F, 0.451677F, 1.545575F, 0.840664F, -0.004918F,
                               0.01145F},
                              {7}),
                       {.absolute = 2e-6}) == "");
        CHECK(std::abs(std::accumulate(slice.begin(), slice.end(), 0.0) - 288.83) < 0.01);
    }

    TEST_CASE("a Diamond scan without an NXtomo entry is read by the names of its data sets") {
        const auto scan = shared_file("data/tomo/k11-18014.nxs");
        if (!scan) {
            return;
        }
        CHECK(contains(error_of([&] { io::describe_scan(*scan); }),
                       "/entry/imaging/data (3201, 22, 26)"));
        const io::ScanInfo info =
            io::describe_scan(*scan, {.data = "/entry/imaging/data",
                                      .keys = "/entry/instrument/imaging/image_key",
                                      .theta = "/entry/imaging_sum/gts_theta_value"});
        CHECK(Shape{info.angles.size(), info.flats, info.darks} == Shape{3001, 100, 100});
        CHECK(std::abs(info.angles.back() - 270) < 0.1);
    }

    TEST_CASE("the tooth's axis is found wherever the detector is cut, unless it is cut off") {
        const auto tooth = shared_file("data/tomo/tooth.h5");
        if (!tooth) {
            return;
        }
        const io::Scan scan = io::read_scan(*tooth);
        const Array sinograms =
            sino::correct(context(), scan.radios, on_device(scan.flats.value_or(HostArray())),
                          {on_device(scan.darks.value_or(HostArray()))})
                .swap_axes(0, 1);
        for (const auto& [first, end] : {std::pair{100, 640}, {130, 640}, {0, 450}, {220, 640}}) {
            CHECK(std::abs(first + sino::find_axis(context(), sinograms.slice(2, first, end)) -
                           295.9) <= 0.5);
        }
        for (const Array& part : {sinograms.slice(2, 320, 640), sinograms.slice(2, 0, 280)}) {
            CHECK(contains(error_of([&] { sino::find_axis(context(), part); }), "--axis"));
        }
    }

    TEST_CASE("DXchange is read through links, without theta, and written back") {
        const RawScan scan;
        const TempFolder folder;
        TestFile(folder / "frames.h5").add("frames", scan.radios);
        {
            const TestFile file(folder / "scan.H5");
            file.add_link("exchange/data", "frames.h5", "frames");
            file.add("exchange/data_white", scan.flats, H5T_STD_I32LE);
            file.add("exchange/data_dark", scan.darks, H5T_IEEE_F64BE);
        }
        Listener listener;
        io::reconstruct_scan(listener.context, folder / "scan.H5", folder / "slices.h5",
                             {.axis = scan.axis});
        CHECK(contains(listener.heard, "/exchange/theta is missing; assuming 40 angles over 180"));
        CHECK(mismatch(io::read_scan(folder / "slices.h5").radios, scan.expected_slices(),
                       slice_rounding) == "");

        io::build_sinograms(context(), folder / "scan.H5", folder / "sinograms.h5");
        CHECK(mismatch(io::read_scan(folder / "sinograms.h5").radios,
                       HostArray::copy_of(scan.radios, DType::f32)) == "");
        io::normalize_sinograms(context(), folder / "scan.H5", folder / "flat.npy",
                                {.scan = {.correct = true}});
        CHECK(mismatch(io::read_npy(folder / "flat.npy"),
                       reference::sino_chebyshev(scan.attenuation()), rounding) == "");
    }

    TEST_CASE("NXtomo is found by its definition, sorted by its keys, and unpacked once") {
        const RawScan scan{.slices = 7};
        const TempFolder folder;
        write_nxtomo(folder.path(), scan);
        const HostArray whole =
            io::reconstruct_slices(context(), folder / "scan.nx", {.axis = scan.axis});
        CHECK(mismatch(whole, scan.expected_slices(), slice_rounding) == "");

        std::size_t steps = 0;
        io::reconstruct_scan(context(), folder / "scan.nx", folder / "out.npy",
                             {.slices = {1},
                              .axis = scan.axis,
                              .memory = 64U << 10U,
                              .progress = [&](std::size_t, std::size_t total) { steps = total; }});
        CHECK(steps == 12);
        CHECK(mismatch(io::read_npy(folder / "out.npy"), whole.slice(0, 1, 7)) == "");
        CHECK(folder.names() == std::vector<std::string>{"frames.h5", "out.npy", "scan.nx"});

        std::filesystem::remove(folder / "frames.h5");
        CHECK(contains(error_of([&] { io::describe_scan(folder / "scan.nx"); }),
                       "source frames.h5 is missing"));
    }

    TEST_CASE("what is wrong with an HDF5 scan is named") {
        const RawScan scan;
        const Shape shape = scan.radios.shape();
        const auto with_data = [&](const TestFile& file) {
            file.add("exchange/data", scan.radios);
        };
        const std::vector<std::pair<std::string, std::function<void(const TestFile&)>>> cases{
            {"neither the data set /exchange/data",
             [&](auto& file) { file.add("other", scan.angles); }},
            {"/exchange/data is missing",
             [&](auto& file) { file.add("exchange/theta", scan.angles); }},
            {"/exchange/data_white is missing", with_data},
            {"/exchange/theta has 3 angles, but there are 40 projections",
             [&](auto& file) {
                 with_data(file), file.add("exchange/theta", {1, 2, 3});
             }},
            {"its units are 'mm'",
             [&](auto& file) {
                 with_data(file);
                 file.add("exchange/theta", scan.angles);
                 file.set_text("exchange/theta", "units", "mm");
             }},
            {"cannot open the data set /exchange/data",
             [&](auto& file) { file.add_link("exchange/data", "absent.h5", "frames"); }},
            {"leads back to itself",
             [&](auto& file) { file.add_virtual("exchange/data", shape, ".", "exchange/data"); }},
            {"claims the shape (9000, 9000, 9000)",
             [&](auto& file) {
                 file.declare("exchange/data", H5T_STD_U16LE, {9000, 9000, 9000}, H5P_DEFAULT);
             }},
            {"holds only 0 of its 40 chunks",
             [&](auto& file) {
                 file.declare("exchange/data", H5T_STD_U16LE, shape, TestFile::compressed(shape));
             }},
            {"compression filter 300",
             [&](auto& file) {
                 const Handle creation = TestFile::compressed(shape);
                 H5Pset_filter(creation, 300, H5Z_FLAG_OPTIONAL, 0, nullptr);
                 file.add("exchange/data", scan.radios, H5T_STD_U16LE, creation);
             }},
            {"image_key: has 2 values, but there are 40 frames", [&](auto& file) {
                 file.add_entry("entry", "NXtomo");
                 file.add("entry/instrument/detector/data", scan.radios);
                 file.add("entry/instrument/detector/image_key", {0, 1});
             }}};
        for (const auto& [expected, write] : cases) {
            const TempFolder folder;
            write(TestFile(folder / "scan.h5"));
            const std::string message = error_of(
                [&] { io::reconstruct_scan(context(), folder / "scan.h5", folder / "out.npy"); });
            CHECK_MESSAGE(contains(message, expected), message);
            CHECK(contains(message, "scan.h5"));
            CHECK(folder.names().size() == 1);
        }
    }

    TEST_CASE("a full disk under an HDF5 output is an error, not a crash") {
        const TempFolder folder;
        io::write_npy(folder / "in.npy", random_array(DType::f32, {30, 20, 50}, 1));
        const Outcome outcome = run_cli({"sino", "build", folder / "in.npy", folder / "out.h5"},
                                        {.file_size_limit = 100000});
        CHECK(outcome.status == 1);
        CHECK(contains(outcome.err, "out.h5: cannot write"));
        CHECK(folder.names().size() == 1);
    }

} // TEST_SUITE

} // namespace powertrain::test::tomography
