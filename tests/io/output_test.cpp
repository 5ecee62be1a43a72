#include <cstdio>

#include <powertrain/io/npy.hpp>

#include "support/escape.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "support/parallel.hpp"
#include "support/pending_path.hpp"
#include "support/testing.hpp"
#include "support/text.hpp"

namespace powertrain::test {

namespace fs = std::filesystem;

TEST_SUITE_BEGIN("io");

TEST_CASE("output replaces a file only on commit, and keeps its permissions and links") {
    const TempFolder folder;
    write_file(folder / "data", "old");
    fs::permissions(folder / "data", fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink("data", folder / "link");
    {
        OutputFile abandoned(folder / "data");
        abandoned.write("half");
        const PendingPath also_abandoned(folder / "data");
        write_file(also_abandoned.path(), "half");
    }
    CHECK(read_file(folder / "data", 99) == "old");
    write_file(folder / "link", "new");
    CHECK(read_file(folder / "data", 99) == "new");
    CHECK(fs::status(folder / "data").permissions() ==
          (fs::perms::owner_read | fs::perms::owner_write));
    CHECK(folder.names() == std::vector<std::string>{"data", "link"});
    CHECK(contains(error_of([&] { write_file(folder / "no/such", ""); }), "no/such: cannot write"));
    CHECK(contains(error_of([&] { write_file(folder.path(), ""); }), "Is a directory"));
}

TEST_CASE("a pending folder replaces the old one, and clears what a killed run left") {
    const TempFolder folder;
    fs::create_directories(folder / ".out.0.partial/result/out");
    write_file(folder / ".out.0.partial/result/out/stale", "");
    fs::create_directory(folder / "out");
    write_file(folder / "out/old", "");
    {
        PendingPath pending(folder / "out/");
        const PendingPath rival(folder / "out");
        CHECK(rival.path() != pending.path());
        fs::create_directory(pending.path());
        write_file(pending.path() / "new", "");
        pending.commit();
    }
    CHECK(folder.names() == std::vector<std::string>{"out"});
    CHECK(fs::exists(folder / "out/new"));
    CHECK(std::distance(fs::directory_iterator(folder / "out"), {}) == 1);
}

TEST_CASE("a thread that is still writing cannot bring back a removed workspace") {
    const TempFolder folder;
    const PendingPath pending(folder / "out.zarr");
    write_file(pending.place_for("0/1/2"), "chunk");
    CHECK(fs::is_regular_file(pending.path() / "0/1/2"));
    fs::remove_all(folder / ".out.zarr.0.partial"); // As a signal's handler does.
    CHECK(contains(error_of([&] { static_cast<void>(pending.place_for("0/2/0")); }), "out.zarr"));
    CHECK(folder.names().empty());
}

TEST_CASE("no output replaces an input, under any name and whatever overwrite says") {
    const TempFolder folder;
    fs::create_directory(folder / "inputs");
    write_file(folder / "inputs/raw", "raw");
    fs::create_symlink("inputs/raw", folder / "link");
    fs::create_hard_link(folder / "inputs/raw", folder / "twin");
    const JobFiles job(true);
    OutputFile opened_before(folder / "link");
    parallel_for(8, [&](std::size_t index) {
        if (index == 7) {
            read_file(folder / "inputs/raw", 99);
        }
    });
    CHECK(contains(error_of([&] { opened_before.commit(); }), "is an input of this job"));
    for (const char* const name : {"inputs/raw", "link", "twin", "inputs"}) {
        CHECK(contains(error_of([&] { const PendingPath pending(folder / name); }),
                       "is an input of this job"));
    }
    CHECK(read_file(folder / "inputs/raw", 99) == "raw");
    allow_in_place(folder / "link");
    write_file(folder / "inputs/raw", "rewritten");
    CHECK(read_file(folder / "link", 99) == "rewritten");
}

TEST_CASE("a read-only file, or one of another kind, is replaced only on request") {
    const TempFolder folder;
    const HostArray array = HostArray::zeros(DType::u8, {2});
    io::write_npy(folder / "kept.npy", array);
    fs::permissions(folder / "kept.npy", fs::perms::owner_read);
    write_file(folder / "notes.npy", "my notes");
    CHECK(contains(error_of([&] { io::write_npy(folder / "kept.npy", array); }), "is read-only"));
    CHECK(contains(error_of([&] { io::write_npy(folder / "notes.npy", array); }),
                   "is not a .npy file; choose another name, or use --overwrite"));
    CHECK(read_file(folder / "notes.npy", 99) == "my notes");
    write_file(folder / "empty.npy", "");
    io::write_npy(folder / "empty.npy", array);
    for (const char* const name : {"kept.npy", "notes.npy", "empty.npy"}) {
        io::write_npy(folder / name, HostArray::zeros(DType::u8, {3}), {.overwrite = true});
        CHECK(io::read_npy(folder / name).size() == 3);
    }
}

TEST_CASE("a link to a file not yet made, and a descriptor, are written through") {
    const TempFolder folder;
    fs::create_directory(folder / "disk");
    fs::create_symlink("disk/new", folder / "link");
    write_file(folder / "link", "through");
    CHECK(fs::is_symlink(folder / "link"));
    CHECK(read_file(folder / "disk/new", 99) == "through");

    std::FILE* const log = std::fopen((folder / "disk/new").c_str(), "a");
    fs::create_symlink(concat("/dev/fd/", fileno(log)), folder / "log.npy");
    write_file(folder / "log.npy", " and on");
    io::write_npy(folder / "log.npy", HostArray::zeros(DType::u8, {2}));
    std::fclose(log);
    CHECK(read_file(folder / "disk/new", 999).starts_with("through and on\223NUMPY"));
}

TEST_CASE("threads write one large file in memory side by side") {
    const fs::path path = concat("/dev/shm/", TempFolder().path().filename().string(), ".npy");
    const HostArray array = random_array(DType::u32, {2500, 2501}, 1);
    io::write_npy(path, array);
    const HostArray stored = io::read_npy(path);
    fs::remove(path);
    CHECK(mismatch(stored, array) == "");
}

TEST_CASE("merged folders add up") {
    const TempFolder folder;
    for (const char* const name : {"a", "b", "a"}) {
        PendingPath pending(PendingPath::Beside{folder / "all"});
        fs::create_directory(pending.path());
        write_file(pending.path() / name, name);
        pending.merge({});
    }
    CHECK(read_file(folder / "all/a", 9) + read_file(folder / "all/b", 9) == "ab");
    CHECK(folder.names() == std::vector<std::string>{"all"});
}

TEST_CASE("users' text stays text") {
    CHECK(csv_cell("walk") == "walk");
    CHECK(csv_cell("-1") == "-1");
    CHECK(csv_cell("a,\"b\"") == "\"a,\"\"b\"\"\"");
    CHECK(csv_cell("=SUM(A1)") == "'=SUM(A1)");
    CHECK(csv_cell("-2+3") == "'-2+3");
    CHECK(escape_markup("<a href='x'>é&\1\xFF") == "&lt;a href=&#39;x&#39;&gt;é&amp;\uFFFD\uFFFD");
    CHECK(to_utf8("caf\xE9 \x80") == "caf\uFFFD \uFFFD");
    CHECK(to_utf8("café") == "café");
}

TEST_CASE("numbers and sizes are parsed whole") {
    CHECK(parse_double("+1.5e3") == 1500);
    CHECK_FALSE(parse_double("1,5"));
    CHECK_FALSE(parse_integer("12 "));
    CHECK(parse_bytes("1.5GiB") == std::size_t{3} << 29U);
    CHECK(parse_bytes("64 mb") == std::size_t{64} << 20U);
    CHECK_FALSE(parse_bytes("-1M"));
    CHECK_FALSE(parse_bytes("99999999999T"));
}

TEST_SUITE_END();

} // namespace powertrain::test
