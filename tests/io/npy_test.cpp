#include <powertrain/io/npy.hpp>

#include "io/npy_stream.hpp"
#include "support/testing.hpp"

namespace powertrain::test {
namespace {

using namespace std::string_literals;

std::string npy_bytes(char version, const std::string& dictionary, const std::string& data) {
    const std::string length{static_cast<char>(dictionary.size()), 0, 0, 0};
    return "\x93NUMPY"s + version + '\0' + length.substr(0, version == 1 ? 2 : 4) + dictionary +
           data;
}

std::string npy_dictionary(const std::string& descr, const std::string& order,
                           const std::string& shape) {
    return "{'descr': " + descr + ", 'fortran_order': " + order + ", 'shape': " + shape + "}\n";
}

} // namespace

TEST_SUITE_BEGIN("io");

TEST_CASE("npy files round-trip in every type and rank") {
    const TempFolder folder;
    for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
        for (const Shape& shape : {Shape{}, Shape{5}, Shape{2, 0}, Shape{2, 3, 1, 4}}) {
            const HostArray array = random_array(static_cast<DType>(index), shape, index);
            io::write_npy(folder / "a é.npy", array);
            CHECK(mismatch(io::read_npy(folder / "a é.npy"), array) == "");
        }
    }
}

TEST_CASE("npy versions, Fortran order and big-endian files give the same array") {
    const TempFolder folder;
    const std::vector<std::int16_t> want{1, 2, 3, 4, 5, 6};
    for (const char version : {'\1', '\2', '\3'}) {
        write_file(folder / "f.npy", npy_bytes(version, npy_dictionary("'>i2'", "True", "(2L, 3L)"),
                                               "\0\1\0\4\0\2\0\5\0\3\0\6"s));
        CHECK(mismatch(io::read_npy(folder / "f.npy"), {want, {2, 3}}) == "");
    }
    const HostArray block(DType::f32, {2, 2});
    io::NpyReader(folder / "f.npy").read({0, 1}, block);
    CHECK(mismatch(block, {std::vector<float>{2, 3, 5, 6}, {2, 2}}) == "");
}

TEST_CASE("npy blocks are written and read in any order") {
    const TempFolder folder;
    const HostArray whole = random_array(DType::u16, {4, 5, 3}, 1);
    io::NpyWriter writer(folder / "b.npy", whole.dtype(), whole.shape());
    writer.write({0, 2, 0}, whole.slice(1, 2, 5));
    writer.write({0, 0, 0}, whole.slice(1, 0, 2));
    CHECK(contains(error_of([&] { writer.write({0, 4, 0}, whole.slice(1, 0, 2)); }), "outside"));
    writer.commit();
    CHECK(mismatch(io::read_npy(folder / "b.npy"), whole) == "");
    const HostArray column(DType::u16, {3, 1, 1});
    io::NpyReader(folder / "b.npy").read({1, 2, 1}, column);
    CHECK(mismatch(column, whole.slice(0, 1, 4).slice(1, 2, 3).slice(2, 1, 2)) == "");
}

TEST_CASE("a bad npy file is refused by name and cause") {
    const TempFolder folder;
    const auto with = [](const char* descr, const char* shape) {
        return npy_bytes(1, npy_dictionary(descr, "False", shape), "12345678");
    };
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "too short"},
        {"a,b,c\n1,2,3\n4,5,6\n", "not a NumPy"},
        {npy_bytes(7, "{}", "1234"), "version is 7"},
        {with("'<f4'", "(2,)").substr(0, 20), "within its header"},
        {with("'<f4'", "(100000, 100000, 100000)"), "needs 4000000000000000 bytes"},
        {with("'<f4'", "(4294967296, 4294967296)"), "too many elements"},
        {with("'<f4'", "(-1,)"), "shape is damaged"},
        {with("'<f4'", "(1, 1, 1, 1, 1, 1, 1)"), "at most 6 axes"},
        {with("'<c8'", "(1,)"), "'<c8'"},
        {with("'|O'", "(1,)"), "'|O'"},
        {with("[('x', '<f4')]", "(1,)"), "records"}};
    for (const auto& bad : cases) {
        write_file(folder / "bad.npy", bad.first);
        const std::string message = error_of([&] { io::read_npy(folder / "bad.npy"); });
        CAPTURE(message);
        CHECK(contains(message, "bad.npy: "));
        CHECK(contains(message, bad.second));
    }
    CHECK(contains(error_of([&] { io::read_npy(folder.path()); }), "is a folder"));
    CHECK(contains(error_of([&] { io::read_npy(folder / "absent.npy"); }), "No such file"));
}

TEST_SUITE_END();

} // namespace powertrain::test
