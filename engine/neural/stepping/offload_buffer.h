#pragma once

#include "engine/neural/torch.h"

#include <functional>

namespace headroom {

/// Lets element-wise work combine parameters with state that may be offloaded. It brings a card's
/// tensors to the host a bucket at a time, in one copy each way. All its memory is taken when it is
/// made.
class OffloadBuffer {
public:
    /// Lists of the same length. Those at one index are dense fp32 tensors of one shape and layout.
    using Columns = std::vector<std::vector<Tensor>>;
    using Work = std::function<void(const Columns& own, const Columns& state)>;
    enum class Access { Read, WriteFirst };

    /// For state that is where the parameters are.
    OffloadBuffer() = default;
    explicit OffloadBuffer(torch::Device card);

    /// Calls `work`, once or more, with flat pieces of `own` and of `state` that match and are on
    /// the device of `state`. With `WriteFirst`, what it does to the first of `own` lasts.
    void apply(const Columns& own, const Columns& state, Access access, const Work& work) const;

private:
    void applyToBucket(const Columns& own, const Columns& state, Access access,
                       const Work& work) const;

    Tensor m_onCard;
    Tensor m_onHost;
};

} // namespace headroom
