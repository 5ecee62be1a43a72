#include "peers/raster_peers.hpp"

#include <deque>
#include <memory>

#include "peers/npp/support.cuh"

namespace powertrain::bench {
namespace {

struct NppImage {
    explicit NppImage(const Shape& shape)
        : size(npp_size({shape[1], shape[0]})), pixels(shape.size()) {
        pixels.zero();
    }

    [[nodiscard]] NppiRect all() const { return {0, 0, size.width, size.height}; }
    [[nodiscard]] Shape shape() const { return {size.height, size.width}; }

    [[nodiscard]] HostArray download() const {
        HostArray host(DType::u8, shape());
        pixels.download(host.values<Npp8u>().data());
        return host;
    }

    NppiSize size;
    cuda::DeviceBuffer<Npp8u> pixels;
};

std::shared_ptr<std::deque<NppImage>> chain_from(const HostArray& image) {
    auto chain = std::make_shared<std::deque<NppImage>>();
    chain->emplace_back(image.shape()).pixels.upload(image.values<Npp8u>().data());
    return chain;
}

} // namespace

std::function<double()> npp_pyramid(const HostArray& image, std::size_t halvings) {
    const auto levels = chain_from(image);
    while (levels->size() <= halvings) {
        levels->emplace_back(downsample_shape(levels->back().shape()));
    }
    // The linear filter would sample at the corners, which is no mean.
    const auto launch = [levels, stream = default_stream()] {
        for (std::size_t level = 1; level < levels->size(); ++level) {
            const NppImage& from = (*levels)[level - 1];
            const NppImage& to = (*levels)[level];
            check_npp(nppiResize_8u_C1R_Ctx(from.pixels.get(), from.size.width, from.size,
                                            from.all(), to.pixels.get(), to.size.width, to.size,
                                            to.all(), NPPI_INTER_SUPER, stream));
        }
    };
    launch();
    check_peer_pyramid(image, (*levels)[1].download());
    return [launch] { return cuda::device_milliseconds(launch); };
}

// NPP leaves the canvas round the image alone; that is cleared once, outside the timing.
std::function<double()> npp_transform(const HostArray& image, double angle) {
    const auto images = chain_from(image);
    images->emplace_back(transform_shape(image.shape(), {.angle = angle}));
    const auto launch = [images, m = forward_matrix(image, angle), stream = default_stream()] {
        const NppImage& from = images->front();
        const NppImage& to = images->back();
        const double forward[2][3] = {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}};
        check_npp(nppiWarpAffine_8u_C1R_Ctx(from.pixels.get(), from.size, from.size.width,
                                            from.all(), to.pixels.get(), to.size.width, to.all(),
                                            forward, NPPI_INTER_LINEAR, stream));
    };
    launch();
    check_peer_transform(image, angle, images->back().download());
    return [launch] { return cuda::device_milliseconds(launch); };
}

} // namespace powertrain::bench
