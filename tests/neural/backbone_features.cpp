// For tests/reference/compare.py: writes a backbone's features for a stored input.

#include "engine/core/error.h"
#include "engine/neural/training/network.h"
#include "engine/neural/training/tensor_file.h"

#include <iostream>

using namespace headroom;

int main(int argc, char* argv[])
try {
    if (argc != 5)
        throw badInput("give MODEL WEIGHTS INPUT OUTPUT");
    const auto detector =
        buildDetector({.name = argv[1], .classes = {"object"}, .pretrainedBackbone = true});
    SafetensorsReader weights(argv[2]);
    loadPublishedWeights(detector->backbone(), weights);

    SafetensorsReader input(argv[3]);
    const Tensor images =
        torch::empty(input.layout("images").shape).contiguous(torch::MemoryFormat::ChannelsLast);
    readTensor(input, "images", images);
    NamedTensors levels;
    for (const Tensor& level : detector->backbone().forward(images))
        levels.emplace(std::to_string(levels.size()), level);
    writeTensors(argv[4], levels, {});
    return 0;
} catch (const std::exception& exception) {
    std::cerr << exception.what() << '\n';
    return 1;
}
