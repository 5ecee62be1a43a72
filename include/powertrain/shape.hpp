#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <string>

#include <powertrain/export.hpp>

namespace powertrain {

inline constexpr std::size_t max_rank = 6;

/// An array's extents, outermost first, as in NumPy: `Shape{n, height, width, 3}`.
class POWERTRAIN_API Shape {
public:
    constexpr Shape() = default;

    template <std::integral... Extent>
    constexpr Shape(Extent... extents) // NOLINT(google-explicit-constructor): braces make a shape
        : extents_{static_cast<std::size_t>(extents)...}, rank_(sizeof...(extents)) {}

    explicit Shape(std::span<const std::size_t> extents);

    [[nodiscard]] constexpr std::size_t rank() const noexcept { return rank_; }
    constexpr std::size_t operator[](std::size_t axis) const noexcept { return extents_[axis]; }
    constexpr std::size_t& operator[](std::size_t axis) noexcept { return extents_[axis]; }
    [[nodiscard]] constexpr const std::size_t* begin() const noexcept { return extents_.data(); }
    [[nodiscard]] constexpr const std::size_t* end() const noexcept { return begin() + rank_; }

    /// The product of the extents. Throws InvalidArgument if it overflows.
    [[nodiscard]] std::size_t size() const;

    /// Adds an innermost axis.
    void push_back(std::size_t extent);

    constexpr bool operator==(const Shape&) const = default;

private:
    std::array<std::size_t, max_rank> extents_{};
    std::size_t rank_ = 0;
};

/// "(2, 480, 640, 3)"
POWERTRAIN_API std::string to_string(const Shape& shape);

} // namespace powertrain
