#include "peers/resize_peers.hpp"

#include <memory>

#include "peers/npp/support.cuh"

namespace powertrain::bench {
namespace {

using cuda::DeviceBuffer;

/// Every step covers the whole batch. The padding is written once, outside the timing.
class NppChain {
public:
    NppChain(const HostArray& frames, const ResizeOptions& options)
        : options_(options),
          place_(resize_placement({frames.extent(2), frames.extent(1)}, options)),
          count_(frames.extent(0)), plane_(place_.output.width * place_.output.height),
          frames_(frames.values<Npp8u>().data(), frames.size()), canvas_(3 * plane_ * count_),
          planes_(canvas_.size()), out_(canvas_.size()), batch_(count_) {
        cuda::check(cudaMemset(canvas_.get(), static_cast<int>(options.pad[0]), canvas_.size()));
        // A std::vector of this unnamed struct crashes nvcc 13.
        const auto batch = std::make_unique<NppiResizeBatchCXR[]>(count_);
        for (int index = 0; index < count_; ++index) {
            const std::size_t corner = static_cast<std::size_t>(place_.top) * place_.output.width +
                                       static_cast<std::size_t>(place_.left);
            batch[index] = {frames_.get() + index * (frames.size() / count_),
                            3 * npp_size(place_.source).width,
                            canvas_.get() + 3 * (std::size_t(index) * plane_ + corner),
                            3 * npp_size(place_.output).width};
        }
        batch_.upload(batch.get());
    }

    void launch() const {
        const NppiSize source = npp_size(place_.source);
        const NppiSize inner = npp_size(place_.inner);
        check_npp(nppiResizeBatch_8u_C3R_Ctx(source, {0, 0, source.width, source.height}, inner,
                                             {0, 0, inner.width, inner.height}, NPPI_INTER_LINEAR,
                                             batch_.get(), count_, stream_));
        // From here on a picture is one long row.
        const int samples = 3 * plane_;
        const bool planar = options_.layout == Layout::chw;
        if (planar) {
            Npp8u* const planes[3] = {planes_.get(), planes_.get() + plane_,
                                      planes_.get() + 2 * plane_};
            check_npp(nppiCopy_8u_C3P3R_Ctx(canvas_.get(), samples, planes, samples,
                                            {plane_, count_}, stream_));
        }
        check_npp(nppiScale_8u32f_C1R_Ctx((planar ? planes_ : canvas_).get(), samples, out_.get(),
                                          samples * sizeof(float), {samples, count_}, 0,
                                          static_cast<float>(255 * options_.scale), stream_));
    }

private:
    ResizeOptions options_;
    Placement place_;
    int count_;
    int plane_;
    DeviceBuffer<Npp8u> frames_;
    DeviceBuffer<Npp8u> canvas_;
    DeviceBuffer<Npp8u> planes_;
    DeviceBuffer<float> out_;
    DeviceBuffer<NppiResizeBatchCXR> batch_;
    NppStreamContext stream_ = default_stream();
};

} // namespace

std::function<double()> npp_resize(const HostArray& frames, const ResizeOptions& options) {
    const auto chain = std::make_shared<NppChain>(frames, options);
    return [chain] { return cuda::device_milliseconds([&] { chain->launch(); }); };
}

} // namespace powertrain::bench
