#include "reference/cases/case.hpp"
#include "support/testing.hpp"

namespace powertrain::test {
namespace {

void check_cases(const std::vector<reference::Case>& cases) {
    for (const reference::Case& operation : cases) {
        std::vector<reference::Variant> variants = operation.to_test;
        Random random(5);
        for (int round = 0; operation.at_random && round < 6; ++round) {
            variants.push_back(operation.at_random(random));
        }
        for (const reference::Variant& variant : variants) {
            INFO(operation.operation, " ", variant.name);
            CHECK(error_of([&] { reference::check_variant(context(), variant); }) == "");
        }
    }
}

} // namespace

TEST_CASE("the runtime's cases agree with their references" * doctest::test_suite("runtime")) {
    check_cases(reference::runtime_cases());
}

TEST_CASE("the resize cases agree with their references" * doctest::test_suite("resize")) {
    check_cases(reference::resize_cases());
}

TEST_CASE("the raster cases agree with their references" * doctest::test_suite("raster")) {
    check_cases(reference::raster_cases());
}

TEST_CASE("the sinogram cases agree with their references" * doctest::test_suite("sinogram")) {
    check_cases(reference::sinogram_cases());
}

TEST_CASE("the WLCSS cases agree with their references" * doctest::test_suite("wlcss")) {
    check_cases(reference::wlcss_cases());
}

TEST_CASE("the isochrone cases agree with their references" * doctest::test_suite("isochrone")) {
    check_cases(reference::isochrone_cases());
}

} // namespace powertrain::test
