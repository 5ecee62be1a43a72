#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

#include <powertrain/array.hpp>

// Where an operation's input comes from and where its result goes: the device, host memory, or a
// function of yours. All but device arrays pass through the device a piece at a time, so they may
// be larger than it, and the call returns when it is done with them.
namespace powertrain {

/// What a Reader's or a Writer's function prefers and allows.
struct Storage {
    /// Whole multiples of this are cheapest to move: a chunk, a tile, a frame. Empty means any.
    Shape block{};
    /// Functions with the same strand, which is any address, are called one at a time and in
    /// order. Without one, several threads call at once, for elements that do not overlap.
    const void* strand = nullptr;
};

/// What Reader and Writer have in common.
class POWERTRAIN_API Endpoint : public ArrayLayout {
public:
    Endpoint() = default;

    /// The elements if they are there, else null.
    [[nodiscard]] const Array* on_device() const noexcept;
    [[nodiscard]] const HostView* in_memory() const noexcept;

    /// Its block has an extent for each axis.
    [[nodiscard]] const Storage& storage() const noexcept { return storage_; }
    /// Where this view starts in what the blocks divide.
    [[nodiscard]] const Shape& start() const noexcept { return start_; }

protected:
    using Move = std::function<void(const Shape& origin, const MutableHostView& part)>;

    Endpoint(const Array& array, bool writes);
    Endpoint(const HostView& view, std::shared_ptr<const void> owner, bool writes);
    Endpoint(DType dtype, const Shape& shape, Move move, const Storage& storage, bool writes);

    void move(const Shape& origin, const MutableHostView& part) const;
    [[nodiscard]] Endpoint sliced(std::size_t axis, std::size_t begin, std::size_t end) const;
    [[nodiscard]] Endpoint reshaped(const Shape& shape) const;
    [[nodiscard]] Endpoint swapped(std::size_t first, std::size_t second) const;
    [[nodiscard]] Endpoint converted(DType dtype) const;

private:
    enum class Place { device, memory, function };

    Place place_ = Place::device;
    bool writes_ = false;
    Array array_;
    HostView view_;
    std::shared_ptr<const void> owner_;
    std::shared_ptr<const Move> move_;
    Storage storage_;
    Shape start_;
    /// Added to the origin that `move_` gets.
    std::array<std::size_t, max_rank> shift_{};
};

/// The views that an array has. A function's elements can gain or lose only axes of extent 1.
template <class Self> class EndpointViews : public Endpoint {
public:
    [[nodiscard]] Self slice(std::size_t axis, std::size_t begin, std::size_t end) const {
        return as_self(sliced(axis, begin, end));
    }
    [[nodiscard]] Self reshape(const Shape& shape) const { return as_self(reshaped(shape)); }
    [[nodiscard]] Self swap_axes(std::size_t first, std::size_t second) const {
        return as_self(swapped(first, second));
    }
    /// Converts on the way, as HostArray::copy_of does. Not for device arrays.
    [[nodiscard]] Self as(DType dtype) const { return as_self(converted(dtype)); }

protected:
    using Endpoint::Endpoint;

private:
    static Self as_self(Endpoint endpoint) {
        Self self;
        static_cast<Endpoint&>(self) = std::move(endpoint);
        return self;
    }
};

// NOLINTBEGIN(google-explicit-constructor): an array is passed where one of these is wanted.

class POWERTRAIN_API Reader : public EndpointViews<Reader> {
public:
    /// Fills `out`, which is contiguous and has the Reader's type, from the index `origin` on.
    using Read = std::function<void(const Shape& origin, const MutableHostView& out)>;

    Reader() = default;
    Reader(const Array& array);
    Reader(const HostView& view);
    Reader(const HostArray& array);
    Reader(DType dtype, const Shape& shape, Read read, const Storage& storage = {});

    /// On this thread. `out` may have any strides, and any type that holds the values.
    void read(const Shape& origin, const MutableHostView& out) const { move(origin, out); }
    /// Everything, on several threads where the storage allows.
    [[nodiscard]] HostArray read_all() const;
};

class POWERTRAIN_API Writer : public EndpointViews<Writer> {
public:
    /// Stores `part`, which is contiguous and has the Writer's type, from the index `origin` on.
    using Write = std::function<void(const Shape& origin, const HostView& part)>;

    Writer() = default;
    Writer(const Array& array);
    Writer(const MutableHostView& view);
    Writer(const HostArray& array);
    Writer(DType dtype, const Shape& shape, Write write, const Storage& storage = {});

    /// On this thread. `part` may have any strides, and any type whose values fit.
    void write(const Shape& origin, const HostView& part) const;
    /// Everything, on several threads where the storage allows.
    void write_all(const HostView& source) const;
};

// NOLINTEND(google-explicit-constructor)

/// Copies between any two places of one shape and type, a piece at a time.
POWERTRAIN_API void stream_into(const Context& context, const Reader& source, const Writer& out);

} // namespace powertrain
