#include "support/testing.hpp"

#include <cstdint>

#include <powertrain/io/picture.hpp>
#include <powertrain/io/resize.hpp>

#include "io/formats.hpp"
#include "reference/resize.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"

namespace powertrain::test {
namespace {

using PictureValues = std::vector<std::uint8_t>;

bool needs_codecs() {
    return needs_feature("png") && needs_feature("jpeg") && needs_feature("webp") &&
           needs_feature("gif");
}

/// Those named "turned" hold two rows of three pixels, to be turned by a quarter.
std::string seed_picture(const std::string& name) {
    return read_file(test_file("fuzz/seeds/picture/" + name), 1000);
}

HostArray read_content(const std::string& content) {
    const TempFolder folder;
    write_file(folder / "sample.jpg", content);
    return io::read_picture(folder / "sample.jpg");
}

std::string encoded_as(const std::string& name, const HostView& picture) {
    const TempFolder folder;
    io::write_picture(folder / name, picture);
    return read_file(folder / name, 1U << 20U);
}

HostArray written_and_read(const std::string& name, const HostView& picture) {
    return read_content(encoded_as(name, picture));
}

PictureValues values_in(const HostView& pixels) {
    const HostArray dense = HostArray::copy_of(pixels);
    return {dense.values<std::uint8_t>().begin(), dense.values<std::uint8_t>().end()};
}

PictureValues pixel_at(const HostView& picture, std::size_t y, std::size_t x) {
    return values_in(picture.select(0, y).select(0, x));
}

std::string refusal_of_content(const std::string& content) {
    return error_of([&] { read_content(content); });
}

} // namespace

TEST_SUITE("io") {

    TEST_CASE("lossless picture files give back what was written") {
        if (!needs_codecs()) {
            return;
        }
        for (const Shape& shape : {Shape{5, 7}, Shape{5, 7, 2}, Shape{5, 7, 3}, Shape{5, 7, 4}}) {
            const HostArray picture = random_array(DType::u8, shape, 1);
            CHECK(mismatch(written_and_read("é 1.PNG", picture), picture) == "");
            if (shape != Shape{5, 7, 2}) {
                CHECK(mismatch(written_and_read("a.bmp", picture), picture) == "");
            }
        }
        const HostArray deep = random_array(DType::u16, {5, 7, 4}, 2);
        CHECK(mismatch(written_and_read("deep.png", deep.swap_axes(0, 1)), deep.swap_axes(0, 1)) ==
              "");
        const HostArray colours = random_array(DType::u8, {5, 7, 3}, 3);
        CHECK(mismatch(written_and_read("colours.webp", colours), colours) == "");
    }

    TEST_CASE("a picture file picks a fitting type") {
        if (!needs_codecs()) {
            return;
        }
        const auto stored = [](const std::string& name, const auto& row) {
            const HostArray picture =
                HostArray::copy_of(written_and_read(name, {row, {1, row.size()}}), DType::i32);
            return std::vector<int>(picture.values<int>().begin(), picture.values<int>().end());
        };
        CHECK(stored("a.png", std::vector{0.0F, 0.2F, 1.0F}) == std::vector{0, 51, 255});
        CHECK(stored("a.png", std::vector{-3.0F, 2.6F, 255.2F}) == std::vector{0, 3, 255});
        CHECK(stored("a.png", std::vector{1.0F, 300.0F, 1e9F}) == std::vector{1, 300, 65535});
        CHECK(stored("a.jpg", std::vector<std::uint16_t>{25700}) == std::vector{100});

        const TempFolder folder;
        const HostArray deep = random_array(DType::u16, {6, 8, 2}, 1);
        io::write_picture(folder / "in.png", deep.select(2, 0));
        io::resize_file(context(), folder / "in.png", folder / "out.png",
                        {{.size = {4, 5}, .layout = Layout::chw}});
        CHECK(mismatch(io::read_picture(folder / "out.png"),
                       reference::resize(deep.select(2, 0),
                                         {.size = {4, 5}, .dtype = DType::u16})) == "");
    }

    TEST_CASE("all eight EXIF orientations of a picture are applied") {
        if (!needs_codecs()) {
            return;
        }
        std::string file = seed_picture("turned.jpg");
        const std::size_t tag = file.find(std::string("\x01\x12\0\x03", 4)) + 9;
        file.at(tag) = 1;
        const HostArray stored = read_content(file);
        // The stored pixels 0 1 2 / 3 4 5, in the order in which each orientation shows them.
        const std::vector<std::string> orders{"012345", "210543", "543210", "345012",
                                              "031425", "304152", "524130", "251403"};
        for (std::size_t index = 0; index < orders.size(); ++index) {
            file[tag] = static_cast<char>(index + 1);
            const HostArray picture = read_content(file);
            REQUIRE(picture.shape() == (index < 4 ? Shape{2, 3, 3} : Shape{3, 2, 3}));
            for (std::size_t at = 0; at < 6; ++at) {
                CHECK(pixel_at(picture.reshape({1, 6, 3}), 0, at) ==
                      pixel_at(stored.reshape({1, 6, 3}), 0, orders[index][at] - '0'));
            }
        }
        for (const char* name : {"rgba_turned.png", "rgba_turned.webp"}) {
            const HostArray picture = read_content(seed_picture(name));
            CHECK(picture.shape() == Shape{3, 2, 4});
            CHECK(pixel_at(picture, 0, 0) == PictureValues{120, 130, 140, 150});
        }
    }

    TEST_CASE("an animated picture gives its first frame, and inks become RGB") {
        if (!needs_codecs()) {
            return;
        }
        const std::vector<PictureValues> palette{
            {9, 8, 7, 255}, {200, 0, 30, 255}, {0, 90, 0, 255}, {255, 255, 255, 0}};
        const HostArray animated = read_content(seed_picture("animated.gif"));
        REQUIRE(animated.shape() == Shape{17, 16, 4});
        for (std::size_t y = 0; y < 17; ++y) {
            CHECK(pixel_at(animated, y, 1) == palette[(y + 2) % 4]);
        }
        CHECK(mismatch(read_content(seed_picture("interlaced.gif")), animated.slice(2, 0, 3)) ==
              "");
        CHECK(pixel_at(read_content(seed_picture("animated.webp")).slice(2, 0, 3), 1, 2) ==
              PictureValues{200, 0, 30});
        CHECK(pixel_at(read_content(seed_picture("inks.jpg")), 0, 0) == PictureValues{204, 0, 102});
    }

    TEST_CASE("a BMP picture with today's header is read, with runs or alpha") {
        const HostArray runs = read_content(seed_picture("runs.bmp"));
        REQUIRE(runs.shape() == Shape{2, 5, 3});
        CHECK(values_in(runs.select(2, 0)) == PictureValues{9, 9, 9, 0, 0, 200, 200, 9, 200, 0});
        CHECK(values_in(read_content(seed_picture("alpha.bmp"))) ==
              PictureValues{200, 0, 30, 128, 3, 2, 1, 255});
        CHECK(contains(refusal_of_content(seed_picture("alpha.bmp").substr(0, 145)), "cut short"));
        CHECK(contains(refusal_of_content(seed_picture("runs.bmp").substr(0, 160)), "cut short"));
    }

    TEST_CASE("a picture is laid on white where its alpha is dropped") {
        const std::string file = seed_picture("alpha.bmp");
        CHECK(pixel_at(io::picture_reader(file, {.rgb8 = true}).read_all(), 0, 0) ==
              PictureValues{227, 127, 142});
        CHECK(pixel_at(io::picture_reader(file, {.rgb8 = true, .background = 0}).read_all(), 0,
                       0) == PictureValues{100, 0, 15});
        if (needs_codecs()) {
            CHECK(values_in(written_and_read("ink.jpg", {PictureValues{0, 0}, {1, 1, 2}})) ==
                  PictureValues{255});
        }
    }

    TEST_CASE("encoded pictures share one format, and are read in windows too") {
        if (!needs_codecs()) {
            return;
        }
        const HostArray colours = random_array(DType::u8, {9, 7, 3}, 1);
        const std::string first = encoded_as("a.png", colours);
        const std::string second =
            encoded_as("b.png", {std::vector<std::uint16_t>{0x12ff}, {1, 1}});
        std::vector<std::string_view> batch{first, second};
        const std::vector<Reader> pictures = io::picture_readers(batch);
        CHECK(values_in(pictures[1].read_all()) == PictureValues{0x12, 0x12, 0x12});
        CHECK(mismatch(pictures[0].slice(0, 2, 5).slice(2, 1, 3).read_all(),
                       colours.slice(0, 2, 5).slice(2, 1, 3)) == "");
        batch.emplace_back("<html>");
        CHECK(contains(error_of([&] { io::picture_readers(batch); }), "picture 2: is not a PNG"));
    }

    TEST_CASE("the table of formats knows a picture by its content, and guards other files") {
        if (!needs_codecs()) {
            return;
        }
        const TempFolder folder;
        write_file(folder / "a.png", seed_picture("animated.gif"));
        const io::StoredArray gif = io::open_array(folder / "a.png", {.role = io::Role::image});
        CHECK(gif.metadata.bands.at(3).colour == "Alpha");
        const HostArray pixels = gif.reader.read_all();
        CHECK(contains(error_of([&] { io::write_picture(folder / "a.png", pixels); }),
                       "--overwrite"));
        io::write_picture(folder / "a.png", pixels, {.overwrite = true});
        CHECK(mismatch(io::read_picture(folder / "a.png"), pixels) == "");
    }

    TEST_CASE("the sample files have their documented forms") {
        const auto images = shared_file("data/images");
        if (!images || !needs_codecs()) {
            return;
        }
        const auto read = [&](const std::string& name) { return io::read_picture(*images / name); };
        const reference::Tolerance jpeg_loss{.absolute = 12, .share = 0.98};
        CHECK(mismatch(read("exif/chelsea_orientation6.jpg"), read("photos/chelsea.png"),
                       jpeg_loss) == "");
        CHECK(mismatch(read("exif/coffee_orientation3.jpg"), read("photos/coffee.png"),
                       jpeg_loss) == "");
        CHECK(read("pngsuite/basn2c16.png").dtype() == DType::u16);
        CHECK(read("pngsuite/basn0g01.png").shape() == Shape{32, 32});
        CHECK(read("pngsuite/basn4a08.png").shape() == Shape{32, 32, 2});
        CHECK(read("pngsuite/basn3p04.png").shape() == Shape{32, 32, 3});
        CHECK(read("pngsuite/ftbbn3p08.png").shape() == Shape{32, 32, 4});
    }

    TEST_CASE("cut and overclaiming picture files are refused by name") {
        if (!needs_codecs()) {
            return;
        }
        for (const char* name : {"turned.jpg", "rgba_turned.png", "rgba_turned.webp", "lossy.webp",
                                 "interlaced.gif"}) {
            const std::string file = seed_picture(name);
            CHECK(contains(refusal_of_content(file.substr(0, file.size() - 5)),
                           "sample.jpg: the picture is cut short"));
        }
        CHECK(contains(refusal_of_content(""), "empty"));

        std::string bmp = seed_picture("alpha.bmp");
        bmp[20] = 0x40;
        CHECK(contains(refusal_of_content(bmp), "4194305x2 pixels; the limits are"));
        std::string jpeg = seed_picture("turned.jpg");
        const std::size_t frame = jpeg.find("\xff\xc0");
        jpeg[frame + 5] = jpeg[frame + 7] = 0x40;
        CHECK(contains(refusal_of_content(jpeg), "more than the file's"));
    }

    TEST_CASE("damage within a picture is an error, but a camera's padding is not") {
        if (!needs_codecs()) {
            return;
        }
        const HostArray noise = random_array(DType::u8, {64, 64, 3}, 1);
        for (const char* name : {"a.jpg", "a.png"}) {
            std::string file = encoded_as(name, noise);
            file.replace(2000, 300, 300, '\x55');
            CHECK(contains(refusal_of_content(file), "sample.jpg: the picture is damaged"));
        }
        const std::string whole = encoded_as("a.jpg", noise);
        CHECK(contains(refusal_of_content(std::string(whole).erase(2000, 1000)), "is damaged"));
        const std::string padded =
            std::string(whole).insert(whole.size() - 2, 100, '\0') + "a motion photo's video";
        CHECK(mismatch(read_content(padded), read_content(whole)) == "");
    }

} // TEST_SUITE

} // namespace powertrain::test
