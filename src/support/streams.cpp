#include <powertrain/streams.hpp>

#include <utility>

#include "support/host_copy.hpp"
#include "support/parallel.hpp"
#include "support/parts.hpp"
#include "support/require.hpp"

namespace powertrain {
namespace {

MutableHostView writable(const HostView& view) {
    return {const_cast<void*>(view.data()), view};
}

void copy_or_convert(const HostView& source, const MutableHostView& out) {
    if (source.dtype() == out.dtype()) {
        copy_into(source, out);
    } else if (source.is_contiguous() && out.is_contiguous()) {
        convert_into(source, out);
    } else {
        copy_into(HostArray::copy_of(source, out.dtype()), out);
    }
}

/// `values`, one for each axis of `from`, moved to the axes of `to`. The two differ only in axes of
/// extent 1, which get `other`.
Shape onto_axes(const Shape& values, const Shape& from, const Shape& to, std::size_t other) {
    Shape moved;
    std::size_t axis = 0;
    for (const std::size_t extent : to) {
        while (extent != 1 && from[axis] == 1) {
            ++axis;
        }
        moved.push_back(extent == 1 ? other : values[axis++]);
    }
    return moved;
}

Shape with_swapped(Shape shape, std::size_t first, std::size_t second) {
    std::swap(shape[first], shape[second]);
    return shape;
}

void for_each_part(const Endpoint& endpoint, FunctionRef<void(const Section&)> visit) {
    const std::vector<Section> parts = parts_of(endpoint, part_bytes_for(endpoint.bytes()));
    if (endpoint.storage().strand == nullptr) {
        parallel_for(parts.size(), [&](std::size_t index) { visit(parts[index]); });
        return;
    }
    for (const Section& part : parts) {
        visit(part);
    }
}

} // namespace

Endpoint::Endpoint(const Array& array, bool writes)
    : ArrayLayout(array), writes_(writes), array_(array), storage_{filled_shape(rank(), 1)},
      start_(filled_shape(rank(), 0)) {}

Endpoint::Endpoint(const HostView& view, std::shared_ptr<const void> owner, bool writes)
    : ArrayLayout(view), place_(Place::memory), writes_(writes), view_(view),
      owner_(std::move(owner)), storage_{filled_shape(rank(), 1)}, start_(filled_shape(rank(), 0)) {
}

Endpoint::Endpoint(DType dtype, const Shape& shape, Move move, const Storage& storage, bool writes)
    : ArrayLayout(dtype, shape), place_(Place::function), writes_(writes),
      move_(std::make_shared<const Move>(std::move(move))), storage_(storage),
      start_(filled_shape(rank(), 0)) {
    if (storage.block.rank() == 0) {
        storage_.block = filled_shape(rank(), 1);
    }
    require(storage_.block.rank() == rank() && (size() == 0 || storage_.block.size() != 0),
            "the block ", storage.block, " does not suit the shape ", shape);
}

const Array* Endpoint::on_device() const noexcept {
    return place_ == Place::device ? &array_ : nullptr;
}

const HostView* Endpoint::in_memory() const noexcept {
    return place_ == Place::memory ? &view_ : nullptr;
}

void Endpoint::move(const Shape& origin, const MutableHostView& part) const {
    bool inside = origin.rank() == rank() && part.rank() == rank();
    for (std::size_t axis = 0; inside && axis < rank(); ++axis) {
        inside = origin[axis] <= extent(axis) && part.extent(axis) <= extent(axis) - origin[axis];
    }
    require(inside, "the block ", part.shape(), " at ", origin, " lies outside the array ",
            shape());
    if (part.size() == 0) {
        return;
    }
    const Section section{origin, part.shape()};
    if (place_ == Place::memory) {
        const MutableHostView mine = writable(section_of(view_, section));
        writes_ ? copy_or_convert(part, mine) : copy_or_convert(mine, part);
    } else if (part.dtype() != dtype() || !part.is_contiguous()) {
        const HostArray dense(dtype(), part.shape());
        writes_ ? copy_or_convert(part, dense) : move(origin, dense);
        writes_ ? move(origin, dense) : copy_or_convert(dense, part);
    } else if (place_ == Place::device) {
        const Array mine = section_of(array_, section);
        writes_ ? mine.upload(part) : mine.download_into(part);
    } else {
        Shape shifted = origin;
        for (std::size_t axis = 0; axis < rank(); ++axis) {
            shifted[axis] += shift_[axis];
        }
        (*move_)(shifted, part);
    }
}

Endpoint Endpoint::sliced(std::size_t axis, std::size_t begin, std::size_t end) const {
    if (place_ != Place::function) {
        return place_ == Place::device ? Endpoint(array_.slice(axis, begin, end), writes_)
                                       : Endpoint(view_.slice(axis, begin, end), owner_, writes_);
    }
    Endpoint view = *this;
    view.apply_slice(axis, begin, end);
    view.start_[axis] += begin;
    view.shift_[axis] += begin;
    return view;
}

Endpoint Endpoint::reshaped(const Shape& shape) const {
    if (place_ != Place::function) {
        return place_ == Place::device ? Endpoint(array_.reshape(shape), writes_)
                                       : Endpoint(view_.reshape(shape), owner_, writes_);
    }
    if (shape == this->shape()) {
        return *this;
    }
    require(shape.size() == size() && size() != 0 &&
                onto_axes(this->shape(), this->shape(), shape, 1) == shape,
            "cannot view a stored ", this->shape(), " as ", shape);
    const auto move_reshaped = [whole = *this, shape](const Shape& origin,
                                                      const MutableHostView& part) {
        whole.move(onto_axes(origin, shape, whole.shape(), 0),
                   part.reshape(onto_axes(part.shape(), shape, whole.shape(), 1)));
    };
    Endpoint view(dtype(), shape, move_reshaped,
                  {onto_axes(storage_.block, this->shape(), shape, 1), storage_.strand}, writes_);
    view.start_ = onto_axes(start_, this->shape(), shape, 0);
    return view;
}

Endpoint Endpoint::swapped(std::size_t first, std::size_t second) const {
    if (place_ != Place::function) {
        return place_ == Place::device ? Endpoint(array_.swap_axes(first, second), writes_)
                                       : Endpoint(view_.swap_axes(first, second), owner_, writes_);
    }
    Endpoint view = *this;
    view.apply_swap(first, second);
    view.move_ = std::make_shared<const Move>(
        [whole = *this, first, second](const Shape& origin, const MutableHostView& part) {
            whole.move(with_swapped(origin, first, second), part.swap_axes(first, second));
        });
    view.storage_.block = with_swapped(storage_.block, first, second);
    view.start_ = with_swapped(start_, first, second);
    view.shift_ = {};
    return view;
}

Endpoint Endpoint::converted(DType dtype) const {
    if (dtype == this->dtype()) {
        return *this;
    }
    require(place_ != Place::device, "an array of ", this->dtype(),
            " on the device cannot stand for one of ", dtype);
    Endpoint view(
        dtype, shape(),
        [whole = *this](const Shape& origin, const MutableHostView& part) {
            whole.move(origin, part);
        },
        storage_, writes_);
    view.start_ = start_;
    return view;
}

Reader::Reader(const Array& array) : EndpointViews(array, false) {}

Reader::Reader(const HostView& view) : EndpointViews(view, nullptr, false) {}

Reader::Reader(const HostArray& array)
    : EndpointViews(array, std::make_shared<HostArray>(array), false) {}

Reader::Reader(DType dtype, const Shape& shape, Read read, const Storage& storage)
    : EndpointViews(dtype, shape, std::move(read), storage, false) {}

HostArray Reader::read_all() const {
    if (const Array* const array = on_device()) {
        return array->download();
    }
    HostArray all(dtype(), shape());
    for_each_part(*this, [&](const Section& part) {
        read(part.origin, section_of<MutableHostView>(all, part));
    });
    return all;
}

Writer::Writer(const Array& array) : EndpointViews(array, true) {}

Writer::Writer(const MutableHostView& view) : EndpointViews(view, nullptr, true) {}

Writer::Writer(const HostArray& array)
    : EndpointViews(array, std::make_shared<HostArray>(array), true) {}

Writer::Writer(DType dtype, const Shape& shape, Write write, const Storage& storage)
    : EndpointViews(dtype, shape, std::move(write), storage, true) {}

void Writer::write(const Shape& origin, const HostView& part) const {
    move(origin, writable(part));
}

void Writer::write_all(const HostView& source) const {
    require(source.shape() == shape(), "expected an array of ", shape(), ", got ", source.shape());
    for_each_part(*this,
                  [&](const Section& part) { write(part.origin, section_of(source, part)); });
}

} // namespace powertrain
