#include "reference/random.hpp"

#include <algorithm>

#include "support/arithmetic.hpp"
#include "support/parallel.hpp"
#include "support/visit_dtype.hpp"

namespace powertrain::reference {
namespace {

/// Each block has its own generator, so the result does not depend on the number of cores.
template <class T, class Draw>
void fill_in_blocks(T* values, std::size_t count, std::uint64_t seed, const Draw& draw) {
    constexpr std::size_t block = std::size_t{1} << 18U;
    parallel_for(ceil_div(count, block), [&](std::size_t index) {
        Random random(Random(Random(seed).bits() + index).bits());
        std::generate(values + index * block, values + std::min(count, (index + 1) * block),
                      [&] { return draw(random); });
    });
}

} // namespace

HostArray random_array(DType dtype, const Shape& shape, std::uint64_t seed) {
    if (is_floating(dtype)) {
        return random_array(dtype, shape, seed, 0, 1);
    }
    const std::size_t count = ceil_div(shape.size() * size_of(dtype), sizeof(std::uint64_t));
    const auto words = std::make_shared<HostArray>(DType::u64, Shape{count});
    fill_in_blocks(static_cast<std::uint64_t*>(words->data()), count, seed,
                   [](Random& random) { return random.bits(); });
    return {std::shared_ptr<void>(words, words->data()), dtype, shape};
}

HostArray random_array(DType dtype, const Shape& shape, std::uint64_t seed, double low,
                       double high) {
    HostArray array(dtype, shape);
    visit_dtype(dtype, [&]<class T>(T) {
        fill_in_blocks(static_cast<T*>(array.data()), array.size(), seed, [=](Random& random) {
            if constexpr (std::is_integral_v<T>) {
                const auto step = static_cast<std::int64_t>(random.uniform(0, high - low + 1));
                return static_cast<T>(static_cast<std::int64_t>(low) + step);
            } else if constexpr (std::is_same_v<T, Half>) {
                return to_half(static_cast<float>(random.uniform(low, high)));
            } else {
                return static_cast<T>(random.uniform(low, high));
            }
        });
    });
    return array;
}

} // namespace powertrain::reference
