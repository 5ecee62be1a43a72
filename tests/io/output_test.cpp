#include "support/escape.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"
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

TEST_CASE("users' text stays text") {
    CHECK(csv_cell("walk") == "walk");
    CHECK(csv_cell("-1") == "-1");
    CHECK(csv_cell("a,\"b\"") == "\"a,\"\"b\"\"\"");
    CHECK(csv_cell("=SUM(A1)") == "'=SUM(A1)");
    CHECK(csv_cell("-2+3") == "'-2+3");
    CHECK(escape_markup("<a href='x'>é&\1\xFF") == "&lt;a href=&#39;x&#39;&gt;é&amp;\uFFFD\uFFFD");
    CHECK(to_utf8("caf\xE9 \x80") == "café €");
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
