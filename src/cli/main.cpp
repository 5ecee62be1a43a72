#include "cli/commands.hpp"

int main(int argc, char** argv) {
    using namespace powertrain::cli;
    const auto declare = [](const Command& root) {
        add_resize_commands(root);
        add_raster_commands(root);
        add_sinogram_commands(root);
        add_wlcss_commands(root);
        add_isochrone_commands(root);
        add_device_commands(root);
        add_demo_command(root);
    };
    return run_program(
        "powertrain",
        "Imaging, tomography, gesture matching and isochrone smoothing on any OpenCL "
        "device.\nPOWERTRAIN_DEVICE picks the device: see 'powertrain devices'.",
        argc, argv, declare);
}
