#pragma once

#include "engine/loader/target.h"
#include "engine/neural/torch.h"
#include "engine/postprocessing/detection.h"

namespace headroom {

/// What training and prediction need from a network. Images are 8-bit RGB, [N, H, W, 3], with
/// H and W multiples of `sizeMultiple`.
class Model : public torch::nn::Module {
public:
    /// These images' share of each of the batch's losses. The shares of its micro-batches must
    /// add up to the same value however the batch is cut.
    ///
    /// Work whose operators depend on the labels goes through `sumOverGroups`.
    virtual NamedTensors losses(const Tensor& images, std::span<const Target> targets,
                                const BatchStats& batch) = 0;

    /// Each image's final detections, best first, in its own pixels. They do not depend on the
    /// other images.
    virtual std::vector<std::vector<Detection>> detect(const Tensor& images,
                                                       ScoreCutoff cutoff) = 0;

    virtual int sizeMultiple() const { return 1; }
    /// The multiple of the learning rate at which one of its parameters learns.
    virtual double rateShareOf(const Tensor& /*parameter*/) const { return 1; }

    torch::Device device() const
    {
        const std::vector<Tensor> all = parameters();
        return all.empty() ? torch::kCPU : all.front().device();
    }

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

    /// Lays the kernels out like that, and so the maps. It must come before any gradient exists.
    void setMemoryFormat(torch::MemoryFormat format)
    {
        m_memoryFormat = format;
        for (const Tensor& parameter : parameters()) {
            if (parameter.dim() == 4)
                parameter.set_data(parameter.detach().to(parameter.options(),
                                                         /*non_blocking=*/false,
                                                         /*copy=*/false, format));
        }
    }

    torch::MemoryFormat memoryFormat() const { return m_memoryFormat; }

private:
    torch::MemoryFormat m_memoryFormat = torch::MemoryFormat::ChannelsLast;
};

} // namespace headroom
