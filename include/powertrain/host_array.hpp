#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>

#include <powertrain/array_layout.hpp>

namespace powertrain {

/// Read-only elements in host memory that someone else owns. Strides may be zero or negative.
class POWERTRAIN_API HostView : public ArrayLayout {
public:
    HostView() = default;
    HostView(const void* data, const ArrayLayout& layout) : ArrayLayout(layout), data_(data) {}

    template <class T>
    HostView(const T* data, const Shape& shape) : HostView(data, {dtype_of<T>(), shape}) {}

    /// Views a std::vector, std::array or std::span, whose size must match the shape.
    template <class Elements, class = decltype(std::data(std::declval<const Elements&>()))>
    HostView(const Elements& elements, const Shape& shape)
        : HostView(HostView(std::data(elements), Shape{std::size(elements)}).reshape(shape)) {}

    [[nodiscard]] const void* data() const noexcept { return data_; }

    /// All elements. Throws unless the view is contiguous and holds T.
    template <class T> [[nodiscard]] std::span<const T> values() const {
        require_dense(dtype_of<T>());
        return {static_cast<const T*>(data_), size()};
    }

    /// Indices [begin, end) of one axis.
    [[nodiscard]] HostView slice(std::size_t axis, std::size_t begin, std::size_t end) const;
    /// One index of an axis, which is dropped.
    [[nodiscard]] HostView select(std::size_t axis, std::size_t index) const;
    /// Needs a contiguous view, unless only axes of extent 1 come or go.
    [[nodiscard]] HostView reshape(const Shape& shape) const;
    [[nodiscard]] HostView swap_axes(std::size_t first, std::size_t second) const;

private:
    const void* data_ = nullptr;
};

/// A HostView whose elements may be written. Like std::span, it is shallowly const.
class POWERTRAIN_API MutableHostView : public HostView {
public:
    MutableHostView() = default;
    MutableHostView(void* data, const ArrayLayout& layout) : HostView(data, layout) {}

    template <class T>
    MutableHostView(T* data, const Shape& shape) : MutableHostView(data, {dtype_of<T>(), shape}) {}

    [[nodiscard]] void* data() const noexcept { return const_cast<void*>(HostView::data()); }

    template <class T> [[nodiscard]] std::span<T> values() const {
        require_dense(dtype_of<T>());
        return {static_cast<T*>(data()), size()};
    }

    [[nodiscard]] MutableHostView slice(std::size_t axis, std::size_t begin, std::size_t end) const;
    [[nodiscard]] MutableHostView select(std::size_t axis, std::size_t index) const;
    [[nodiscard]] MutableHostView reshape(const Shape& shape) const;
    [[nodiscard]] MutableHostView swap_axes(std::size_t first, std::size_t second) const;
};

/// Contiguous elements in host memory. Copies share them; the last copy frees them.
class POWERTRAIN_API HostArray : public MutableHostView {
public:
    HostArray() = default;
    /// Leaves the elements uninitialised.
    HostArray(DType dtype, const Shape& shape);
    /// Takes a share in memory that was allocated elsewhere.
    HostArray(std::shared_ptr<void> memory, DType dtype, const Shape& shape);

    static HostArray zeros(DType dtype, const Shape& shape);
    static HostArray copy_of(const HostView& source);
    /// A copy in another type. Throws, naming the element, if an integer type cannot hold a value
    /// exactly; floating types round.
    static HostArray copy_of(const HostView& source, DType dtype);

    [[nodiscard]] HostArray reshape(const Shape& shape) const;

private:
    std::shared_ptr<void> memory_;
};

/// Copies between host views of one shape and type, which must not overlap.
POWERTRAIN_API void copy_into(const HostView& source, const MutableHostView& out);

} // namespace powertrain
