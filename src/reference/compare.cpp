#include "reference/compare.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <powertrain/error.hpp>

#include "support/arithmetic.hpp"

namespace powertrain::reference {
namespace {

bool is_close(double got, double want, const Tolerance& tolerance) {
    if (!std::isfinite(got) || !std::isfinite(want)) {
        return got == want || (std::isnan(got) && std::isnan(want));
    }
    return std::abs(got - want) <= tolerance.absolute + tolerance.relative * std::abs(want);
}

} // namespace

std::string mismatch(const HostView& got, const HostView& want, const Tolerance& tolerance) {
    if (got.dtype() != want.dtype() || got.shape() != want.shape()) {
        return concat("got ", got.dtype(), ' ', got.shape(), ", want ", want.dtype(), ' ',
                      want.shape());
    }
    if (!got.is_contiguous() || !want.is_contiguous()) {
        return mismatch(HostArray::copy_of(got), HostArray::copy_of(want), tolerance);
    }
    constexpr std::size_t block = 8192;
    std::size_t wrong = 0;
    std::string first_wrong;
    for (std::size_t begin = 0; begin < got.size(); begin += block) {
        const std::size_t end = std::min(begin + block, got.size());
        const HostView got_block = got.reshape({got.size()}).slice(0, begin, end);
        const HostView want_block = want.reshape({got.size()}).slice(0, begin, end);
        if (std::memcmp(got_block.data(), want_block.data(), got_block.bytes()) == 0) {
            continue;
        }
        const HostArray got_wide = HostArray::copy_of(got_block, DType::f64);
        const HostArray want_wide = HostArray::copy_of(want_block, DType::f64);
        const std::span<const double> gots = got_wide.values<double>();
        const std::span<const double> wants = want_wide.values<double>();
        for (std::size_t index = 0; index < gots.size(); ++index) {
            if (!is_close(gots[index], wants[index], tolerance) && wrong++ == 0) {
                first_wrong = concat("at ", index_in(got.shape(), begin + index), " got ",
                                     gots[index], ", want ", wants[index]);
            }
        }
    }
    const bool enough = static_cast<double>(got.size() - wrong) >=
                        tolerance.share * static_cast<double>(got.size());
    return enough ? ""
                  : concat(wrong, " of ", got.size(), " values in ", got.shape(), " differ; ",
                           first_wrong);
}

void require_match(std::string_view what, const HostView& got, const HostView& want,
                   const Tolerance& tolerance) {
    if (const std::string problem = mismatch(got, want, tolerance); !problem.empty()) {
        throw Error(concat(what, ": ", problem));
    }
}

} // namespace powertrain::reference
