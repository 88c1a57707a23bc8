#pragma once

#include "engine/dataset/detection.h"
#include "engine/loader/sample.h"
#include "engine/neural/torch.h"

namespace headroom {

/// All that a loss may know about the whole batch. It comes from the labels alone, so it is the
/// same for every way of cutting the batch into micro-batches.
struct BatchCensus {
    std::int64_t images = 0;
    std::int64_t objects = 0;
    std::map<int, std::int64_t> objectsByLabel;
};

/// What training and prediction need from a network. Images are 8-bit RGB, [N, H, W, 3], with
/// H and W multiples of `inputAlignment`.
class Model : public torch::nn::Module {
public:
    /// These images' share of each of the batch's losses. The shares of its micro-batches must
    /// add up to the same value however the batch is cut.
    virtual NamedTensors losses(const Tensor& images, std::span<const Target> targets,
                                const BatchCensus& batch) = 0;

    /// The final detections for a batch of one image, best first, in that input's pixels.
    virtual std::vector<Detection> detect(const Tensor& image, double threshold) = 0;

    /// Parameters and buffers.
    NamedTensors state() const
    {
        NamedTensors tensors;
        for (const auto& items : {named_parameters(), named_buffers()}) {
            for (const auto& item : items)
                tensors.emplace(item.key(), item.value());
        }
        return tensors;
    }

    NamedTensors trainable() const
    {
        NamedTensors tensors = state();
        std::erase_if(tensors, [](const auto& item) { return !item.second.requires_grad(); });
        return tensors;
    }
};

} // namespace headroom
