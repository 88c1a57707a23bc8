#pragma once

#include "engine/neural/torch.h"

#include <ATen/TensorIterator.h>

namespace headroom {

/// On LibTorch's threads. Its `parallel_for` is inline, and uses one unless we link OpenMP too.
inline void inParallel(std::int64_t count, const std::function<void(std::int64_t)>& work)
{
    const Tensor indices = torch::arange(count);
    const auto workOn = [&work](char** data, const std::int64_t* /*strides*/, std::int64_t size,
                                std::int64_t /*rows*/) {
        std::ranges::for_each(std::span(reinterpret_cast<const std::int64_t*>(data[0]),
                                        static_cast<std::size_t>(size)),
                              std::cref(work));
    };
    at::TensorIteratorConfig().add_const_input(indices).build().for_each(workOn, /*grain_size=*/1);
}

} // namespace headroom
