// Sources: src/pipeline/wlcss/model_json.cpp src/wlcss/model.cpp src/wlcss/bounds.cpp
// src/wlcss/frames.cpp

#include <cstdlib>

#include <powertrain/io/wlcss.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace powertrain;
    wlcss::Model model;
    try {
        model = io::model_from_json({reinterpret_cast<const char*>(data), size});
    } catch (const Error&) {
        return 0;
    }
    if (io::model_from_json(io::model_to_json(model)) != model) {
        std::abort();
    }
    return 0;
}
