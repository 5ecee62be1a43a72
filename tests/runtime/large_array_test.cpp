#include "support/testing.hpp"

namespace powertrain::test {

TEST_CASE("fills, copies and transfers reach past 2^32 elements" * doctest::test_suite("large") *
          doctest::skip()) {
    const std::size_t count = (std::size_t{1} << 32U) + 4099;
    const auto tail = [&](const Array& array) { return array.slice(0, count - 1000, count); };
    const Array source = context().empty(DType::u8, {count});
    fill(context(), source, 7);
    const HostArray marks = random_array(DType::u8, {1000}, 1);
    tail(source).upload(marks);

    const Array copy = context().zeros(DType::u8, {count});
    copy_into(context(), source, copy);
    CHECK(mismatch(tail(copy).download(), marks) == "");
    for (const std::size_t at : {std::size_t{0}, count / 2, count - 1001}) {
        CHECK(copy.select(0, at).download().values<std::uint8_t>()[0] == 7);
    }
    CHECK(mismatch(tail(copy).reshape({10, 100}).slice(1, 3, 9).download(),
                   marks.reshape({10, 100}).slice(1, 3, 9)) == "");
}

} // namespace powertrain::test
